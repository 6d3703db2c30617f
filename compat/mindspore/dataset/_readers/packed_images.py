"""Datasets of small images packed into a few files, which are read into memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from mindspore._checks import check_bool, check_choice
from mindspore.dataset._pipeline.chunks import Column
from mindspore.dataset._pipeline.sources import ArrayDataset
from mindspore.dataset._readers import files
from msjax.records import idx


class PackedImageDataset(ArrayDataset):
    """Subclasses name their splits in `_usages` and read one in `_load_part`. `cache` only tunes MindSpore."""

    column_names: Sequence[str] = ("image", "label")
    _usages: Sequence[str] = ("test", "train")

    def __init__(
        self,
        dataset_dir: str,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.dataset_dir, self.usage = files.folder(dataset_dir), usage or "all"
        self._parts_used = files.parts(type(self).__name__, usage, self._usages)

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        """The columns in each of a split's files; empty if the folder does not have that split."""
        raise NotImplementedError

    def _load(self) -> Sequence[Column]:
        loaded = [columns for part in self._parts_used for columns in self._load_part(part)]
        if not loaded:
            raise ValueError(f"{self.dataset_dir} has no files of this dataset for usage '{self.usage}'")
        return [np.concatenate(column) for column in zip(*loaded)]


class MnistDataset(PackedImageDataset):
    """`image` (28, 28, 1) uint8 and `label` uint32, from IDX files, plain or gzipped."""

    def _stem(self, part: str) -> str:
        return "t10k" if part == "test" else part

    def _find(self, stem: str, kind: str) -> Path | None:
        found = [path for path in sorted(self.dataset_dir.glob(f"{stem}-{kind}[-.]idx*")) if path.is_file()]
        return next((path for path in found if path.name.endswith(("ubyte", "int", ".gz"))), None)

    def _read_pair(self, part: str) -> list[np.ndarray]:
        image_path, label_path = (self._find(self._stem(part), kind) for kind in ("images", "labels"))
        if image_path is None and label_path is None:
            return []
        if image_path is None or label_path is None:
            raise ValueError(f"{image_path or label_path} lacks its matching file of labels or images")
        images, labels = idx.read(image_path), idx.read(label_path)
        if images.ndim != 3 or images.dtype != np.uint8 or len(images) != len(labels):
            raise ValueError(
                f"{image_path} has shape {images.shape}, which does not match {label_path}'s {labels.shape}"
            )
        return [images[..., np.newaxis], labels.astype(np.uint32)]

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        return [pair] if (pair := self._read_pair(part)) else []


class FashionMnistDataset(MnistDataset):
    """Clothes, in MNIST's format."""


class KMnistDataset(MnistDataset):
    """Cursive Japanese characters, in MNIST's format."""


class EMnistDataset(MnistDataset):
    """Letters and digits, in MNIST's format; `name` chooses the set."""

    def __init__(self, dataset_dir: str, name: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, *args, **kwargs)
        names = ("byclass", "bymerge", "balanced", "letters", "digits", "mnist")
        self.name = check_choice("EMnistDataset", "name", name, names)

    def _stem(self, part: str) -> str:
        return f"emnist-{self.name}-{part}"


class QMnistDataset(MnistDataset):
    """MNIST, reconstructed and extended. Without `compat`, a label has all eight of its fields."""

    _usages = ("train", "test", "nist", "test10k", "test50k")
    _rows: ClassVar = {"test10k": slice(10000), "test50k": slice(10000, None)}

    def __init__(
        self, dataset_dir: str, usage: str | None = None, compat: bool = True, *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(dataset_dir, usage, *args, **kwargs)
        self.compat = check_bool("QMnistDataset", "compat", compat)
        self._parts_used = self._parts_used[:3]

    def _stem(self, part: str) -> str:
        return "xnist" if part == "nist" else "qmnist-test" if part.startswith("test") else "qmnist-train"

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        rows = self._rows.get(part, slice(None))
        pairs = super()._load_part(part)
        return [(images[rows], labels[rows, 0] if self.compat else labels[rows]) for images, labels in pairs]


def _records(path: Path, size: int) -> np.ndarray:
    content = np.fromfile(path, np.uint8)
    if not content.size or content.size % size:
        raise ValueError(f"{path} has {content.size} bytes, which is not a whole number of {size}-byte records")
    return content.reshape(-1, size)


class Cifar10Dataset(PackedImageDataset):
    """`image` (32, 32, 3) uint8 and `label` uint32, from the binary version's files."""

    _usages = ("train", "test")
    _patterns: ClassVar = {"train": "data_batch*.bin", "test": "test_batch*.bin"}

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        labels = len(self.column_names) - 1
        return [
            (
                rows[:, labels:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1).copy(),
                *rows[:, :labels].T.astype(np.uint32),
            )
            for rows in (_records(path, labels + 3072) for path in sorted(self.dataset_dir.glob(self._patterns[part])))
        ]


class Cifar100Dataset(Cifar10Dataset):
    """`image` (32, 32, 3) uint8, and uint32 `coarse_label` and `fine_label`, from the binary version's files."""

    column_names = ("image", "coarse_label", "fine_label")
    _usages = ("test", "train")
    _patterns: ClassVar = {"train": "train*.bin", "test": "test*.bin"}


class STL10Dataset(PackedImageDataset):
    """`image` (96, 96, 3) uint8 and `label` int32, which is -1 for the unlabelled images."""

    _usages = ("train", "test", "unlabeled", "train+unlabeled")

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        if part == "train+unlabeled":
            return [] if self.usage == "all" else self._load_part("train") + self._load_part("unlabeled")
        if not (path := self.dataset_dir / f"{part}_X.bin").exists():
            return []
        images = _records(path, 3 * 96 * 96).reshape(-1, 3, 96, 96).transpose(0, 3, 2, 1).copy()
        if part == "unlabeled":
            return [(images, np.full(len(images), -1, np.int32))]
        return [(images, _records(self.dataset_dir / f"{part}_y.bin", len(images))[0].astype(np.int32) - 1)]


class SVHNDataset(PackedImageDataset):
    """`image` (32, 32, 3) uint8 and `label` uint32, from the cropped digits' .mat files."""

    _usages = ("train", "test", "extra")

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        from scipy.io import loadmat

        if not (path := self.dataset_dir / f"{part}_32x32.mat").exists():
            return []
        content = loadmat(path)
        return [(np.moveaxis(content["X"], -1, 0).copy(), content["y"].ravel().astype(np.uint32) % 10)]


class USPSDataset(PackedImageDataset):
    """`image` (16, 16, 1) uint8 and `label` uint32, from the LIBSVM text files `usps` and `usps.t`."""

    _usages = ("train", "test")

    def __init__(
        self,
        dataset_dir: str,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = True,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        shuffle = shuffle not in (False, "false")
        super().__init__(dataset_dir, usage, num_samples, num_parallel_workers, shuffle, None, num_shards, shard_id)

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        if not (path := self.dataset_dir / ("usps" if part == "train" else "usps.t")).exists():
            return []
        table = np.array([[field.split(":")[-1] for field in row] for row in files.table(path, 257)], np.float32)
        images = ((table[:, 1:] + 1) / 2 * 255).astype(np.uint8).reshape(-1, 16, 16, 1)
        return [(images, table[:, 0].astype(np.uint32) - 1)]


class SemeionDataset(PackedImageDataset):
    """`image` (16, 16) uint8 and `label` uint32, from `semeion.data`."""

    _usages = ("semeion",)

    def __init__(self, dataset_dir: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(dataset_dir, None, *args, **kwargs)

    def _load_part(self, part: str) -> list[Sequence[np.ndarray]]:
        table = np.array(list(files.table(self.dataset_dir / "semeion.data", 257, more=True)), np.float32, ndmin=2)
        return [(table[:, :256].astype(np.uint8).reshape(-1, 16, 16), table[:, 256:].argmax(1).astype(np.uint32))]
