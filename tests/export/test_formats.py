"""What holds for every format."""

import os
from pathlib import Path

import jax
import numpy as np
import onnxruntime
import pytest

import mindspore as ms
from export.networks import NETWORKS, Apply, assert_same, build, sample
from mindspore import nn, ops
from msjax.export import ExportError

FORMATS = ["ONNX", "MINDIR", "STABLEHLO"]


def run(path, file_format, x):
    path = path.with_suffix(f".{file_format.lower()}")
    if file_format == "ONNX":
        session = onnxruntime.InferenceSession(path)
        return session.run(None, {session.get_inputs()[0].name: x.asnumpy()})
    if file_format == "MINDIR":
        return nn.GraphCell(ms.load(path))(x)
    with jax.enable_x64(True):
        return jax.export.deserialize(bytearray(path.read_bytes())).call(x.asnumpy())


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize("name", NETWORKS)
def test_the_file_computes_what_the_network_does(name, file_format, tmp_path):
    net, x = build(name)
    ms.export(net, ops.zeros_like(x), file_name=tmp_path / "net", file_format=file_format)
    assert_same(run(tmp_path / "net", file_format, x), net(x))


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_network_in_training_is_exported_for_inference_and_left_alone(file_format, tmp_path):
    frozen = nn.BatchNorm2d(3)
    net, x = nn.SequentialCell(nn.BatchNorm2d(3), nn.Dropout(p=0.5), frozen).set_train(), sample((2, 3, 4, 4))
    frozen.set_train(False)
    before = [parameter.asnumpy() for parameter in net.get_parameters()]
    ms.export(net, x, file_name=tmp_path / "net", file_format=file_format)
    assert [cell.training for cell in net] == [True, True, False]
    assert_same(list(net.get_parameters()), before)
    assert_same(run(tmp_path / "net", file_format, x), net.set_train(False)(x))


@pytest.mark.parametrize(
    ("function", "file_format", "message"),
    [
        (ops.lgamma, "ONNX", "'lgamma'.*work for this network: STABLEHLO"),
        (nn.Conv3d(2, 2, 1, group=2), "MINDIR", "'conv'.*3-D.*work for this network: ONNX, STABLEHLO"),
        (lambda x: x + ops.rand(1), "ONNX", "random"),
        (lambda x: x if x.sum() > 0 else -x, "MINDIR", "cannot be read under export"),
        (ops.relu, "AIR", "MINDIR.*ONNX.*STABLEHLO.*AIR"),
    ],
)
def test_a_refusal_says_why_and_keeps_the_earlier_file(function, file_format, message, tmp_path):
    path = tmp_path / f"net.{file_format.lower()}"
    path.write_bytes(b"earlier")
    with pytest.raises((RuntimeError, ValueError), match=message):
        ms.export(Apply(function), sample((1, 2, 2, 2, 2)), file_name=path, file_format=file_format)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.parametrize("file_format", ["ONNX", "MINDIR"])
def test_large_parameters_go_beside_the_graph(file_format, tmp_path, monkeypatch):
    monkeypatch.setattr("msjax.export.files.MOST_INLINE_BYTES", 0)
    net, x = build("lenet")
    ms.export(net, x, file_name=tmp_path / "net", file_format=file_format)
    path = tmp_path / ("net.onnx" if file_format == "ONNX" else "net_graph.mindir")
    assert path.stat().st_size < 10_000
    assert_same(run(path, file_format, x), net(x))


@pytest.mark.parametrize(
    ("file_format", "large"), [*((name, False) for name in FORMATS), ("ONNX", True), ("MINDIR", True)]
)
def test_an_export_that_is_cut_short_leaves_one_whole_network(file_format, large, tmp_path, monkeypatch):
    old, new, x = nn.SequentialCell(nn.Dense(3, 3), nn.Tanh()), nn.Dense(3, 2), ops.ones((2, 3))
    path = tmp_path / ("net_graph" if large and file_format == "MINDIR" else "net")
    seen, rename = [], Path.replace
    if large:
        monkeypatch.setattr("msjax.export.files.MOST_INLINE_BYTES", 0)
    ms.export(old, x, file_name=tmp_path / "net", file_format=file_format)
    files = sorted(tmp_path.rglob("*"))

    def look_and_rename(source, target):  # what a kill at this moment would leave
        (found,) = jax.tree.leaves(run(path, file_format, x))
        assert_same(found, (old if found.shape == (2, 3) else new)(x))
        seen.append(found.shape)
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(os, "fsync", lambda _: os.close(-1))
        ms.export(new, x, file_name=tmp_path / "net", file_format=file_format)
    monkeypatch.setattr(Path, "replace", look_and_rename)
    ms.export(new, x, file_name=tmp_path / "net", file_format=file_format)
    assert seen[0] == (2, 3) and sorted(tmp_path.rglob("*")) == files
    assert_same(run(path, file_format, x), new(x))


def test_other_arguments_become_constants_and_options_are_not_ignored(tmp_path):
    x = sample((2, 3, 4))
    ms.export(ms.jit(lambda x, n, flag: x * n if flag else x), x, 3, True, file_name=tmp_path / "f", file_format="ONNX")
    assert_same(run(tmp_path / "f", "ONNX", x), x.asnumpy() * np.float32(3))
    with pytest.raises(NotImplementedError, match="enc_key"):
        ms.export(nn.ReLU(), x, file_name=tmp_path / "f", file_format="MINDIR", enc_key=b"0" * 16)
    with pytest.raises(ExportError, match="fixed shapes"):
        ms.export(nn.ReLU(), ms.Tensor(shape=[None, 3], dtype=ms.float32), file_name="f", file_format="MINDIR")
