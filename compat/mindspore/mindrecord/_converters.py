"""Converting other datasets to MindRecord."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from mindspore._checks import check_choice
from mindspore.dataset._pipeline.chunks import nbytes
from mindspore.dataset._readers import files
from mindspore.mindrecord._files import FileWriter
from msjax.data import codecs
from msjax.records import cifar_pickle, idx, tfrecord

_BATCH_BYTES = 32 << 20
_INT64, _BYTES = {"type": "int64"}, {"type": "bytes"}


def _write(destination: str, shards: int, schema: dict, rows: Iterable[dict], index: Sequence[str] = ()) -> None:
    writer = FileWriter(destination, shards)
    writer.add_schema(schema)
    if index:
        writer.add_index(list(index))
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) if isinstance(value, bytes) else nbytes(value) + 64 for value in row.values())
        if size > _BATCH_BYTES:
            writer.write_raw_data(batch)
            batch, size = [], 0
    writer.write_raw_data(batch)
    writer.commit()


def _field_for(name: str, value: Any) -> dict:
    kind = getattr(getattr(value, "dtype", None), "kind", "O")
    if kind in "US" and value.size == 1:
        return {"type": "string" if kind == "U" else "bytes"}
    if kind not in "biuf":
        raise RuntimeError(f"For 'save', column '{name}' must hold numbers or one string per row.")
    narrow, wide = ("float32", "float64") if kind == "f" else ("int32", "int64")
    field = {"type": narrow if np.can_cast(value.dtype, narrow) else wide}
    return field | {"shape": [-1, *value.shape[1:]]} if value.ndim else field


def save_dataset(dataset: Any, file_name: str, num_files: int, file_type: str) -> None:
    """See `Dataset.save`. Narrow types are widened to those that MindRecord has."""
    check_choice("save", "file_type", file_type, ("mindrecord",))
    rows = dataset.create_dict_iterator(num_epochs=1, output_numpy=True)
    if (first := next(rows, None)) is None:
        raise RuntimeError("For 'save', the dataset has no rows.")
    schema = {name.replace("/", "_"): _field_for(name, value) for name, value in first.items()}
    plain = (
        {name: value.tobytes() if value.dtype.kind == "S" else value for name, value in zip(schema, row.values())}
        for row in itertools.chain([first], rows)
    )
    _write(file_name, num_files, schema, plain)


class _Converter:
    def run(self) -> None:
        raise NotImplementedError

    def transform(self) -> None:
        """Write the MindRecord files."""
        self.run()


def _jpeg(image: np.ndarray) -> bytes:
    return codecs.encode_jpeg(image, 95).tobytes()


class MnistToMR(_Converter):
    """MNIST's four .gz files to `<destination>_train.mindrecord` and `_test.mindrecord`, with `data` as JPEG."""

    def __init__(self, source: str, destination: str, partition_number: int = 1) -> None:
        self.source, self.destination, self.partition_number = files.folder(source), destination, partition_number

    def run(self) -> None:
        for stem, part in (("train", "train"), ("t10k", "test")):
            names = (f"{stem}-images-idx3-ubyte.gz", f"{stem}-labels-idx1-ubyte.gz")
            images, labels = (idx.read(files.file(self.source / name)) for name in names)
            if len(images) != len(labels):
                raise ValueError(f"{names[0]} has {len(images)} images, but {names[1]} has {len(labels)} labels.")
            rows = ({"label": label, "data": _jpeg(image)} for image, label in zip(images, labels))
            schema = {"label": _INT64, "data": _BYTES}
            _write(f"{self.destination}_{part}.mindrecord", self.partition_number, schema, rows)


class Cifar10ToMR(_Converter):
    """CIFAR-10's Python version to `destination` and `<destination>_test`, with `data` as JPEG."""

    _patterns = ("data_batch_*", "test_batch")
    _labels: ClassVar = {"label": "labels"}

    def __init__(self, source: str, destination: str) -> None:
        self.source, self.destination = files.folder(source), destination
        if not all(any(self.source.glob(pattern)) for pattern in self._patterns):
            raise ValueError(f"{source} must hold the files {self._patterns}.")

    def _rows(self, pattern: str) -> Iterator[dict]:
        numbers = itertools.count()
        for path in sorted(self.source.glob(pattern)):
            images, labels = cifar_pickle.read(path, list(self._labels.values()))
            for image, *values in zip(images, *labels):
                yield {"id": next(numbers), "data": _jpeg(image), **dict(zip(self._labels, values))}

    def run(self, fields: list[str] | None = None) -> None:
        schema = {"id": _INT64, "data": _BYTES} | dict.fromkeys(self._labels, _INT64)
        for pattern, suffix in zip(self._patterns, ("", "_test")):
            _write(f"{self.destination}{suffix}", 1, schema, self._rows(pattern), fields or ())

    def transform(self, fields: list[str] | None = None) -> None:
        """Write the MindRecord files, indexed by `fields`."""
        self.run(fields)


class Cifar100ToMR(Cifar10ToMR):
    """CIFAR-100's Python version to `destination` and `<destination>_test`, with `data` as JPEG."""

    _patterns = ("train", "test")
    _labels: ClassVar = {"fine_label": "fine_labels", "coarse_label": "coarse_labels"}


class ImageNetToMR(_Converter):
    """Folders of images to MindRecord; each line of `map_file` has a folder's name and its label."""

    def __init__(self, map_file: str, image_dir: str, destination: str, partition_number: int = 1) -> None:
        self.map_file, self.image_dir = files.file(map_file), files.folder(image_dir)
        self.destination, self.partition_number = destination, partition_number

    def _rows(self) -> Iterator[dict]:
        labels = {name: int(label) for name, label, *_ in files.table(self.map_file, 2, more=True)}
        found = [folder for folder in files.subfolders(self.image_dir) if folder.name in labels]
        if not found:
            raise ValueError(f"{self.image_dir} has none of the folders that {self.map_file} names.")
        for folder in found:
            for path in files.files_in(folder, (".jpeg", ".jpg")):
                yield {"file_name": path, "label": labels[folder.name], "image": Path(path).read_bytes()}

    def run(self) -> None:
        schema = {"label": {"type": "int32"}, "image": _BYTES, "file_name": {"type": "string"}}
        _write(self.destination, self.partition_number, schema, self._rows())


def _parses(text: str, kind: type) -> bool:
    try:
        kind(text)
    except ValueError:
        return False
    return True


class CsvToMR(_Converter):
    """A CSV file with a header to MindRecord. A column becomes int64, float64 or string, as its values allow."""

    def __init__(
        self, source: str, destination: str, columns_list: list[str] | None = None, partition_number: int = 1
    ) -> None:
        self.source, self.destination = files.file(source), destination
        self.columns_list, self.partition_number = columns_list, partition_number

    def run(self) -> None:
        rows = files.csv_rows(self.source)
        _, header = next(rows, (0, []))
        if not header or len(set(header)) < len(header):
            raise ValueError(f"{self.source} needs a header of distinct names, but has {header}.")
        names = [check_choice("CsvToMR", "columns_list", name, header) for name in self.columns_list or header]
        kinds: dict[str, type] = dict.fromkeys(names, int)
        for line, fields in rows:
            if len(fields) != len(header):
                raise ValueError(f"Line {line} of {self.source} has {len(fields)} fields, not {len(header)}.")
            for name, text in zip(header, fields):
                if name in kinds and not _parses(text, kinds[name]):
                    kinds[name] = float if _parses(text or "nan", float) else str
        schema = {name: {"type": {int: "int64", float: "float64", str: "string"}[kinds[name]]} for name in names}
        typed = (
            {name: text if kinds[name] is str else kinds[name](text or "nan") for name, text in row if name in kinds}
            for row in (zip(header, fields) for _, fields in itertools.islice(files.csv_rows(self.source), 1, None))
        )
        _write(self.destination, self.partition_number, schema, typed)


class TFRecordToMR(_Converter):
    """A TFRecord file to MindRecord. `feature_dict` holds objects with a `shape` and a `dtype`, as TensorFlow's do."""

    def __init__(
        self, source: str, destination: str, feature_dict: dict, bytes_fields: list[str] | None = None
    ) -> None:
        self.source, self.destination = files.file(source), destination
        self._fields: dict[str, dict] = {}
        for name, feature in feature_dict.items():
            kind = "bytes" if name in (bytes_fields or ()) else getattr(feature.dtype, "name", feature.dtype)
            self._fields[name] = {"type": kind} | ({"shape": list(feature.shape)} if len(feature.shape) else {})

    def _value(self, name: str, example: dict) -> Any:
        if name not in example:
            raise ValueError(f"A record of {self.source} has no feature '{name}'.")
        kind, values = self._fields[name]["type"], example[name]
        if kind in ("string", "bytes") and (not isinstance(values, list) or len(values) != 1):
            raise ValueError(f"Feature '{name}' of {self.source} must hold one string in each record.")
        return values[0].decode() if kind == "string" else values[0] if kind == "bytes" else values

    def run(self) -> None:
        schema = {name.replace("/", "_"): field for name, field in self._fields.items()}
        rows = (
            dict(zip(schema, (self._value(name, example) for name in self._fields)))
            for example in tfrecord.examples(str(self.source))
        )
        _write(self.destination, 1, schema, rows)
