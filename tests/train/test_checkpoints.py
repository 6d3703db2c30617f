"""Checkpoint files: their bytes, their failures, and loading them into networks."""

import os
import signal
import threading
import tracemalloc
import zlib

import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from mindspore.train import background, serialization
from msjax import checkpoint
from msjax.checkpoint import ckpt

DTYPES = [bool, "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", ml_dtypes.bfloat16]
ARRAYS = {np.dtype(dtype).name: np.arange(6).reshape(2, 3).T.astype(dtype) for dtype in DTYPES}
ARRAYS |= {"scalar": np.array(2.5, np.float32), "empty": np.zeros((0, 2), np.float32)}
FORMATS = {
    "ckpt": (checkpoint.write_ckpt, checkpoint.read_ckpt),
    "safetensors": (checkpoint.write_safetensors, checkpoint.read_safetensors),
}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


@pytest.mark.parametrize("format", FORMATS)
def test_round_trip(tmp_path, monkeypatch, format):
    monkeypatch.setattr(ckpt, "SLICE_BYTES", 20)
    ms.save_checkpoint(ARRAYS, tmp_path / "all", crc_check=True, format=format)
    loaded = ms.load_checkpoint_async(tmp_path / f"all.{format}").result()
    assert_same({name: value.asnumpy() for name, value in loaded.items()}, ARRAYS)


def test_wire_format(tmp_path):
    checkpoint.write_ckpt(tmp_path / "a", {"w": np.int8([7, 8])})
    assert (tmp_path / "a").read_bytes() == b"\n\x11\n\x01w\x12\x0c\x08\x02\x12\x04Int8\x1a\x02\x07\x08"
    (tmp_path / "old").write_bytes(b"\n\x10\n\x01w\x12\x0b\x08\x00\x12\x04Int8\x1a\x01\x07")
    assert_same(dict(checkpoint.read_ckpt(tmp_path / "old")), {"w": np.array(7, np.int8)})


def test_converting_between_formats(tmp_path):
    ms.save_checkpoint(ARRAYS, tmp_path / "a.ckpt")
    ms.ckpt_to_safetensors(tmp_path, tmp_path / "out")
    assert_same(safetensors.numpy.load_file(tmp_path / "out" / "a.safetensors"), ARRAYS)
    ms.safetensors_to_ckpt(tmp_path / "out" / "a.safetensors", name_map={"scalar": "renamed"})
    assert list(ms.load_checkpoint(tmp_path / "out" / "a.ckpt", specify_prefix="re")) == ["renamed"]


@pytest.mark.parametrize("format", FORMATS)
def test_writing_holds_one_tensor_at_a_time(tmp_path, format):
    class Computed:
        shape, dtype = (1 << 20,), np.dtype(np.uint8)

        def __array__(self, dtype=None, copy=None):
            return np.ones(self.shape, self.dtype)

    tracemalloc.start()
    FORMATS[format][0](tmp_path / "big", {str(index): Computed() for index in range(16)}, crc=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 << 20 < 16 << 20 < os.path.getsize(tmp_path / "big")


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_files_give_a_clear_error(tmp_path, format):
    (write, read), path, rng = FORMATS[format], tmp_path / "fuzzed", np.random.default_rng(0)
    write(path, ARRAYS)
    whole, refused = path.read_bytes(), 0
    tracemalloc.start()
    for _ in range(400):
        damaged = bytearray(whole[: rng.integers(len(whole))] if rng.random() < 0.2 else whole)
        at = rng.integers(len(damaged) + 1)
        damaged[at : at + rng.integers(3)] = (
            rng.bytes(rng.integers(1, 3)) if rng.random() < 0.7 else b"\xff" * 7 + b"\1"
        )
        path.write_bytes(damaged)
        try:
            dict(read(path))
        except checkpoint.CheckpointError as error:
            refused += "fuzzed" in str(error)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert refused > 300
    assert peak < 4 << 20


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-30], lambda data: b"PK\3\4" + data,
                                    lambda data: data.replace(b"\0\0\x80?", b"\0\0\0@", 1)])  # fmt: skip
def test_a_bad_file_leaves_the_network_unchanged(tmp_path, format, damage):
    path, net = tmp_path / f"bad.{format}", nn.Dense(4, 4, "zeros", "zeros")
    ms.save_checkpoint(nn.Dense(4, 4, "ones", "ones"), path, crc_check=True, format=format)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=path.name):
        ms.load_checkpoint(path, net, crc_check=True, format=format)
    assert not net.weight.asnumpy().any()


def test_loading_is_all_or_nothing():
    net, ones = nn.Dense(2, 1, "zeros", "zeros"), Parameter(Tensor([[1.0, 1.0]], ms.float16))
    for wrong in (Tensor([1.0, 2.0]), Tensor([1])):
        with pytest.raises(RuntimeError, match="bias"):
            ms.load_param_into_net(net, {"weight": ones, "bias": Parameter(wrong)})
    assert not net.weight.asnumpy().any()
    assert ms.load_param_into_net(net, {"outer.weight": ones}) == (["bias"], ["outer.weight"])
    assert (net.weight.dtype, net.weight.asnumpy().tolist()) == (ms.float32, [[1, 1]])


def test_an_asynchronous_save_holds_the_values_of_its_moment(tmp_path):
    weight = Parameter(ms.ops.ones((128, 128)), name="w")
    optimizer = nn.SGD([weight], 1.0)
    for number in range(3):
        ms.save_checkpoint([weight], tmp_path / f"{number}.ckpt", async_save=True)
        optimizer((ms.ops.ones((128, 128)),))
    assert [ms.load_checkpoint(tmp_path / f"{number}.ckpt")["w"].asnumpy().mean() for number in range(3)] == [1, 0, -1]
    assert not ms.async_ckpt_thread_status()


def test_an_asynchronous_failure_is_raised_by_the_next_save(tmp_path):
    ms.save_checkpoint(ARRAYS, tmp_path / "absent" / "a.ckpt", async_save=True)
    with pytest.raises(FileNotFoundError):
        ms.save_checkpoint(ARRAYS, tmp_path / "a.ckpt")


def test_an_interrupted_wait_still_orders_the_saves(tmp_path):
    path, release = tmp_path / "a.ckpt", threading.Event()
    background.submit(lambda: release.wait(10) and checkpoint.write_ckpt(path, {"version": np.array(1)}))
    threading.Timer(0.05, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        background.wait()
    assert ms.async_ckpt_thread_status()
    threading.Timer(0.05, release.set).start()
    ms.save_checkpoint({"version": 2}, path)
    assert release.is_set() and int(ms.load_checkpoint(path)["version"]) == 2


@pytest.mark.parametrize("async_save", [False, True])
@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch, format, async_save):
    ms.save_checkpoint(ARRAYS, path := tmp_path / f"a.{format}", format=format)
    earlier = path.read_bytes()
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError):
        ms.save_checkpoint({"other": 1}, path, async_save=async_save, format=format)
        background.wait()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [earlier]


def test_an_asynchronous_save_is_safe_from_numpy_writes(tmp_path):
    array, release = np.zeros(3, np.float32), threading.Event()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(
            serialization.WRITERS, "ckpt", lambda *a, **k: release.wait(10) and checkpoint.write_ckpt(*a, **k)
        )
        ms.save_checkpoint({"plain": array, "shared": Tensor.from_numpy(array)}, tmp_path / "a", async_save=True)
        array += 1
        release.set()
        assert not any(value.any() for value in ms.load_checkpoint(tmp_path / "a.ckpt").values())


@pytest.mark.parametrize("format", FORMATS)
def test_a_missing_checksum_is_said(tmp_path, format):
    ms.save_checkpoint(ARRAYS, path := tmp_path / f"a.{format}", format=format)
    with pytest.warns(UserWarning, match="no CRC"):
        ms.load_checkpoint(path, crc_check=True, format=format)


def test_a_checksum_allocates_nothing_for_a_counter(tmp_path):
    tracemalloc.start()
    checkpoint.write_safetensors(tmp_path / "a", {"n": np.array(10**7)}, crc=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20
    with safetensors.safe_open(tmp_path / "a", "numpy") as file:
        assert int(file.metadata()["crc_num"]) == zlib.crc32(b"n" + bytes(10**7))


def test_entries_are_not_dropped_in_silence(tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr(ms.log, "warning", warnings.append)
    first, second = nn.Dense(1, 1), nn.Dense(1, 1)
    ms.save_checkpoint([first.weight, first.bias, first.bias, second.weight], tmp_path / "a", async_save=True)
    assert len(warnings) == 1 and "['weight']" in warnings[0]
    with pytest.raises(ValueError, match="two entries"):
        ms.ckpt_to_safetensors(tmp_path, name_map={"bias": "weight"})
    with pytest.raises(ValueError, match="'best'"):
        checkpoint.load_into({"best": 0}, {"best": 0.5})


def test_parameters_that_only_another_rank_has_are_refused():
    with pytest.raises(ValueError, match="other ranks"):
        ms.load_param_into_net(ms.nn.Dense(1, 1), {"bias": ms.Parameter([0.0])}, remove_redundancy=True)
