import contextlib
import gc
import gzip
import json
import pickle
import random
import signal
import sqlite3
import struct
import time
import tracemalloc
import zlib
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import mindspore.dataset as ds
from mindspore import mindrecord
from msjax.records import mindrecord_rows, tfrecord

SCHEMA = {
    "label": {"type": "int32"},
    "name": {"type": "string"},
    "ids": {"type": "int64", "shape": [-1]},
    "box": {"type": "float32", "shape": [2, 2]},
    "data": {"type": "bytes"},
}


def row(i, size=3):
    ids, data = np.array([i, -300, 2**40]), bytes([i]) * size + b"\0"
    return {"label": i % 2, "name": f"é{i}", "ids": ids, "box": np.full((2, 2), i, np.float32), "data": data}


def write(path, rows, shards=1):
    writer = mindrecord.FileWriter(path, shards, overwrite=True)
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.add_schema(SCHEMA)
    writer.add_index(["label"])
    writer.write_raw_data(rows)
    writer.commit()


def rows(dataset):
    return list(dataset.create_dict_iterator(num_epochs=1, output_numpy=True))


def test_packed_integers():
    assert mindrecord_rows.pack_integers(np.array([1, -300])) == b"\0\0\0\2\x10\x01\xd4\xfe"
    edges = np.array([sign * 2**bits + d for bits in (0, 7, 15, 31, 62) for sign in (1, -1) for d in (-1, 0)])
    for count in range(len(edges) + 1):
        packed = memoryview(mindrecord_rows.pack_integers(edges[:count]))
        assert mindrecord_rows.unpack_integers(packed).tolist() == edges[:count].tolist()


def test_shards_pages_and_append(tmp_path):
    written = [row(i, 12000) for i in range(11)]
    write(tmp_path / "a", written, shards=2)
    np.testing.assert_equal(list(mindrecord.FileReader(tmp_path / "a1").get_next()), written)
    last = rows(ds.MindDataset([tmp_path / "a1"], shuffle=False))[-1]
    assert list(last) == sorted(SCHEMA) and last["data"].tobytes() == written[-1]["data"]
    assert (last["label"].dtype, last["label"].shape, last["name"]) == (np.int32, (), "é10")
    writer = mindrecord.FileWriter.open_for_append(tmp_path / "a0")
    writer.write_raw_data([row(11)])
    writer.commit()
    padded = ds.MindDataset(tmp_path / "a0", ["name"], None, False, 7, 6, padded_sample={"name": "-"}, num_padded=2)
    assert [r["name"] for r in rows(padded)] == ["é11", "-"]
    names = [int(r["ids"][0]) for r in rows(ds.MindDataset(tmp_path / "a0", shuffle=ds.Shuffle.INFILE))]
    assert sorted(names[7:]) == [6, 7, 8, 9, 10]
    pages = mindrecord.MindPage(tmp_path / "a0")
    pages.category_field = "label"
    assert [c["count"] for c in json.loads(pages.read_category_info())["categories"]] == [6, 6]
    assert [r["name"] for r in pages.read_at_page_by_id(1, 1, 2)] == ["é5", "é11"]


@pytest.mark.parametrize(
    "change", [{"label": 1.5}, {"label": 2**31}, {"box": np.ones(3)}, {"ids": [0.5]}, {"data": "x"}]
)
def test_a_row_that_breaks_the_schema_is_an_error(tmp_path, change):
    with pytest.raises(RuntimeError, match=f"Row 1 .*'{next(iter(change))}'"):
        write(tmp_path / "a", [row(0), row(1) | change])


def test_files_are_not_overwritten_or_read_without_their_index(tmp_path):
    write(tmp_path / "a", [row(0)])
    with pytest.raises(RuntimeError, match="already exists"):
        ds.NumpySlicesDataset([1]).save(tmp_path / "a")
    (tmp_path / "a.db").unlink()
    with pytest.raises(RuntimeError, match=r"a\.db is missing"):
        len(ds.MindDataset(tmp_path / "a"))


def framed(payload, claimed=None):
    parts = struct.pack("<Q", claimed or len(payload)), payload
    return b"".join(part + struct.pack("<I", tfrecord.masked_crc(part)) for part in parts)


def tfrecord_bytes(count=3):
    content = b""
    for i in range(count):
        example = tfrecord.example_class()()
        example.features.feature.add(key="id").value.int64_list.value.append(i)
        example.features.feature.add(key="x/y").value.float_list.value.extend([i, 0.5])
        example.features.feature.add(key="raw").value.bytes_list.value.append(b"ab")
        content += framed(example.SerializeToString())
    return content


def test_crc32c_check_value():
    crc = 0xE3069283
    assert tfrecord.masked_crc(b"123456789") == masked(crc)


def masked(crc):
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


@pytest.mark.parametrize("size", [0, 64, 65, 2047, 2048, 2050, 4200])
def test_crc32c_of_long_data_equals_the_definition(size):
    data, crc = random.Random(size).randbytes(size), 0xFFFFFFFF
    for bit in np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").tolist():
        crc = crc >> 1 ^ 0x82F63B78 * ((crc ^ bit) & 1)
    assert tfrecord.masked_crc(data) == masked(crc ^ 0xFFFFFFFF)


@pytest.mark.parametrize(("kind", "compress"), [("", bytes), ("GZIP", gzip.compress), ("ZLIB", zlib.compress)])
def test_tfrecord(tmp_path, kind, compress):
    (path := tmp_path / "a.tfrecord").write_bytes(compress(tfrecord_bytes()))
    found = rows(ds.TFRecordDataset(str(tmp_path / "*"), shuffle=False, compression_type=kind))
    assert {k: v.tolist() for k, v in found[2].items()} == {"id": [2], "raw": [97, 98], "x/y": [2, 0.5]}
    schema = ds.Schema()
    schema.add_column("id", "int32", [])
    schema.add_column("raw", "string", [])
    shard = ds.TFRecordDataset(path, schema, None, None, None, False, 2, 1, True, compression_type=kind)
    assert [(r["id"].item(), r["raw"].item()) for r in rows(shard)] == [(2, "ab"), (0, "ab")] and len(shard) == 2


def test_converters(tmp_path):
    def read(name):
        return list(mindrecord.FileReader(tmp_path / name).get_next())

    ds.NumpySlicesDataset({"a": np.uint8([[1, 2]]), "s": ["x"]}).save(tmp_path / "saved")
    np.testing.assert_equal(read("saved"), [{"a": [1, 2], "s": "x"}])
    (tmp_path / "t.csv").write_text("a,b,c\n1,2,x\n3,4.5,6\n")
    mindrecord.CsvToMR(tmp_path / "t.csv", tmp_path / "csv").transform()
    assert read("csv")[1] == {"a": 3, "b": 4.5, "c": "6"}
    (tmp_path / "t.tf").write_bytes(tfrecord_bytes(1))
    features = {"x/y": SimpleNamespace(shape=[2], dtype="float32"), "raw": SimpleNamespace(shape=[], dtype="string")}
    mindrecord.TFRecordToMR(tmp_path / "t.tf", tmp_path / "tf", features, ["raw"]).transform()
    np.testing.assert_equal(read("tf"), [{"x_y": [0, 0.5], "raw": b"ab"}])
    for stem in ("train", "t10k"):
        (tmp_path / f"{stem}-images-idx3-ubyte.gz").write_bytes(
            gzip.compress(struct.pack(">4I", 2051, 1, 2, 2) + bytes(4))
        )
        (tmp_path / f"{stem}-labels-idx1-ubyte.gz").write_bytes(gzip.compress(struct.pack(">2IB", 2049, 1, 7)))
    mindrecord.MnistToMR(tmp_path, tmp_path / "m").transform()
    assert read("m_test.mindrecord")[0]["label"] == 7
    (tmp_path / "n1").mkdir()
    Image.new("RGB", (2, 2)).save(tmp_path / "n1" / "a.JPEG")
    (tmp_path / "map").write_text("n1 4\n")
    mindrecord.ImageNetToMR(tmp_path / "map", tmp_path, tmp_path / "net").transform()
    assert read("net")[0]["label"] == 4
    batch = {b"data": np.uint8([[200] * 1024 + [0] * 2048]), b"labels": [3], b"fine_labels": [5], b"coarse_labels": [1]}
    for protocol, name in zip((2, 4, 5, 2), ("data_batch_1", "test_batch", "train", "test")):
        (tmp_path / name).write_bytes(pickle.dumps(batch, protocol))
    mindrecord.Cifar10ToMR(tmp_path, tmp_path / "c10").transform(["label"])
    mindrecord.Cifar100ToMR(tmp_path, tmp_path / "c100").transform()
    assert (read("c10_test")[0]["label"], read("c100")[0]["fine_label"]) == (3, 5)
    np.testing.assert_allclose(ds.vision.Decode()(read("c10")[0]["data"])[0, 0], [200, 0, 0], atol=3)
    (tmp_path / "train").write_bytes(pickle.dumps(print))
    with pytest.raises(ValueError, match=r"refers to builtins\.print"):
        mindrecord.Cifar100ToMR(tmp_path, tmp_path / "code").transform()


@contextlib.contextmanager
def capped(megabytes=20, seconds=60):
    began = time.process_time()
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes << 20 and time.process_time() - began < seconds
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["a", "a.db", "a.tf", "train-images-idx3-ubyte"])
def test_damaged_files_give_an_error_that_names_them(tmp_path, name):
    write(tmp_path / "a", [row(i) for i in range(3)])
    (tmp_path / "a.tf").write_bytes(tfrecord_bytes())
    (tmp_path / "train-images-idx3-ubyte").write_bytes(struct.pack(">4I", 2051, 1, 2, 2) + b"abcd")
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2IB", 2049, 1, 7))
    reader, source = {
        "a.tf": (ds.TFRecordDataset, "a.tf"),
        "a": (ds.MindDataset, "a"),
        "a.db": (ds.MindDataset, "a"),
    }.get(name, (ds.MnistDataset, ""))
    whole, rng, failures, unchanged = (tmp_path / name).read_bytes(), random.Random(0), 0, 0
    used = [j for i, byte in enumerate(whole) if byte for j in (i - 1, i)]
    with capped():
        for attempt in range(150):
            damaged = bytearray(whole)
            for position in rng.sample(used, 2):
                damaged[position] = rng.choice([0, 255, 57, rng.randrange(256)])
            (tmp_path / name).write_bytes(damaged if attempt % 5 else whole[: rng.choice([0, *used])])
            unchanged += (tmp_path / name).read_bytes() == whole
            try:
                rows(reader(tmp_path / source, shuffle=False))
            except RuntimeError as error:
                failures += 1
                assert str(tmp_path) in str(error)
    assert failures > (145 - unchanged if name == "a.tf" else 30)  # only TFRecord has checksums


def test_a_tfrecord_payload_is_checked_unless_its_writer_skipped_that(tmp_path):
    whole = tfrecord_bytes(1)
    (path := tmp_path / "a.tf").write_bytes(whole.replace(b"ab", b"ac"))
    with pytest.raises(RuntimeError, match="a record fails its checksum"):
        rows(ds.TFRecordDataset(path))
    path.write_bytes(whole[:-4] + bytes(4))
    assert len(rows(ds.TFRecordDataset(path))) == 1


def one_feature(kind, values):
    example = tfrecord.example_class()()
    getattr(example.features.feature.add(key="x").value, kind).value.extend(values)
    return framed(example.SerializeToString())


def test_tfrecord_sizes_are_checked_before_use(tmp_path):
    path, schema = tmp_path / "a.tf", ds.Schema()
    schema.add_column("x", "int32")
    for message, content, options in [
        ("claims 33554432 bytes", framed(b"", 1 << 25) + bytes(1 << 23), {}),
        ("claims", gzip.compress(framed(b"", 1 << 60)), {"compression_type": "GZIP"}),
        ("too much memory", one_feature("bytes_list", [bytes(50000), *[b""] * 20000]), {}),
        ("cannot hold", one_feature("int64_list", [2**31]), {"schema": schema}),
    ]:
        path.write_bytes(content)
        with capped(4), pytest.raises(RuntimeError, match=message):
            rows(ds.TFRecordDataset(path, **options))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE INDEXES SET PAGE_OFFSET_BLOB_END = 1 << 40", "points outside"),
        ("UPDATE INDEXES SET PAGE_ID_RAW = 1 << 62", "points outside"),
        ("CREATE VIEW v AS SELECT 1", "a program"),
        (
            "DROP TABLE SHARD_NAME; CREATE TABLE SHARD_NAME(n); INSERT INTO SHARD_NAME VALUES(1e8);"
            "ALTER TABLE SHARD_NAME ADD NAME AS (zeroblob(n))",
            "too big",
        ),
    ],
)
def test_mindrecord_sizes_are_checked_before_use(tmp_path, statement, message):
    write(tmp_path / "a", [row(0)])
    with contextlib.closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript(statement)
    with capped(4), pytest.raises(RuntimeError, match=message):
        rows(ds.MindDataset(tmp_path / "a"))


WRITE_AGAIN = f"""
    import os, resource, signal, sqlite3
    import numpy as np
    from mindspore.mindrecord import FileWriter

    def die(*_):
        os.kill(os.getpid(), signal.SIGKILL)

    if os.environ["HOW"] == "append":
        writer = FileWriter.open_for_append("a0")
    else:
        writer = FileWriter("a", 2, overwrite=True)
        writer.set_header_size(1 << 14)
        writer.set_page_size(1 << 15)
        writer.add_schema({SCHEMA})
    rows = [dict(label=7, name="new", ids=[1], box=np.ones((2, 2)), data=bytes(9000))] * 40
    if os.environ["FAULT"] == "full":
        resource.setrlimit(resource.RLIMIT_FSIZE, (150000, 150000))
    try:
        writer.write_raw_data(rows)
    except OSError:
        pass
    sqlite3.connect = die
    writer.commit()
"""


@pytest.mark.parametrize("how", ["overwrite", "append"])
@pytest.mark.parametrize("fault", ["kill", "full"])
def test_an_unfinished_write_leaves_the_earlier_files_whole(tmp_path, run_script, how, fault):
    written = [row(i) for i in range(4)]
    write(tmp_path / "a", written, shards=2)
    done = run_script(WRITE_AGAIN, check=False, HOW=how, FAULT=fault)
    assert done.returncode == -signal.SIGKILL if fault == "kill" else "An earlier write failed" in done.stderr
    assert fault == "kill" or not list(tmp_path.glob(".*.tmp*"))
    writer = mindrecord.FileWriter.open_for_append(tmp_path / "a0")
    writer.write_raw_data([row(4), row(5)])
    writer.commit()
    found = sorted(mindrecord.FileReader(tmp_path / "a0").get_next(), key=lambda found: found["name"])
    np.testing.assert_equal(found, [*written, row(4), row(5)])


@pytest.mark.parametrize("renames", range(4))
@pytest.mark.parametrize("then", ["append", "overwrite"])
def test_an_overwrite_that_stops_among_its_renames_is_whole(tmp_path, monkeypatch, renames, then):
    def found():
        return sorted(mindrecord.FileReader(tmp_path / "a0").get_next(), key=lambda found: found["name"])

    def commit(writer, numbers):
        writer.write_raw_data([row(i) for i in numbers])
        writer.commit()

    def overwriting():
        writer = mindrecord.FileWriter(tmp_path / "a", 2, overwrite=True)
        writer.add_schema(SCHEMA)
        return writer

    def replace(path, target, allowed=iter(range(renames))):
        next(allowed)
        return path.rename(target)

    write(tmp_path / "a", [row(0), row(1)], shards=2)
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(type(tmp_path), "replace", replace)
        commit(overwriting(), [2, 3, 4])
    gc.collect()
    np.testing.assert_equal(found(), [row(2), row(3), row(4)])
    commit(overwriting() if then == "overwrite" else mindrecord.FileWriter.open_for_append(tmp_path / "a0"), [5, 6])
    np.testing.assert_equal(found(), [row(i) for i in range(5 if then == "overwrite" else 2, 7)])
    assert not list(tmp_path.glob(".*"))


def test_a_writer_commits_twice_and_leaves_no_drafts(tmp_path):
    write(tmp_path / "a", [row(9)])
    writer = mindrecord.FileWriter(tmp_path / "a", overwrite=True)
    writer.add_schema({"x": {"type": "int32"}})
    for count in (1, 2):
        writer.write_raw_data([{"x": count}])
        writer.commit()
        assert [r["x"] for r in mindrecord.FileReader(tmp_path / "a").get_next()] == [1, 2][:count]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "a.db"]


def test_converters_refuse_to_lose_data(tmp_path):
    (tmp_path / "t.csv").write_text("a,a\n1,2\n")
    with pytest.raises(ValueError, match="distinct names"):
        mindrecord.CsvToMR(tmp_path / "t.csv", tmp_path / "out").transform()
    (tmp_path / "t.tf").write_bytes(one_feature("bytes_list", [b"a", b"b"]))
    features = {"x": SimpleNamespace(shape=[], dtype="string")}
    with pytest.raises(ValueError, match="one string"):
        mindrecord.TFRecordToMR(tmp_path / "t.tf", tmp_path / "out", features).transform()
    for name in ("data_batch_1", "test_batch"):
        (tmp_path / name).write_bytes(pickle.dumps({"data": np.zeros((2, 3072), np.uint8), "labels": [1]}))
    with pytest.raises(ValueError, match="not as many labels"):
        mindrecord.Cifar10ToMR(tmp_path, tmp_path / "out").transform()
