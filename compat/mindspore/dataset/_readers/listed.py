"""The base of readers that list their samples first, and open each one's files when it is asked for."""

import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_bool
from mindspore.dataset._pipeline.chunks import Row
from mindspore.dataset._pipeline.sources import MappableDataset
from mindspore.dataset._pipeline.stages import failure
from mindspore.dataset._readers import files
from msjax.data import codecs

IMAGE_SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".dib", ".gif", ".tif", ".tiff", ".webp", ".avif", ".jp2",
    ".ppm", ".pgm", ".pbm", ".pnm",
)  # fmt: skip


@dataclasses.dataclass(frozen=True, slots=True)
class ImageFile:
    """A value that is the bytes of this file, or its pixels if the dataset decodes."""

    path: str | os.PathLike


class ListedDataset(MappableDataset):
    """Subclasses define `_list`. A sample's values are arrays, NumPy scalars, strings, or `ImageFile`s."""

    column_names: Sequence[str] = ("image", "label")
    decode = False
    decrypt: Callable[[str], bytes] | None = None

    def _set_decoding(self, decode: bool | None, decrypt: Callable[[str], bytes] | None = None) -> None:
        self.decode, self.decrypt = check_bool(type(self).__name__, "decode", decode or False), decrypt

    def _list(self) -> list[Sequence]:
        raise NotImplementedError

    @functools.cached_property
    def _samples(self) -> list[Sequence]:
        try:
            samples = self._list()
        except (OSError, ValueError, LookupError) as error:
            raise failure(type(self).__name__, error) from error
        if not samples:
            raise RuntimeError(
                f"{type(self).__name__} found no samples in {getattr(self, 'dataset_dir', 'its files')}."
            )
        return samples

    def _length(self) -> int:
        return len(self._samples)

    def _image(self, path: str | os.PathLike) -> np.ndarray:
        content = Path(path).read_bytes() if self.decrypt is None else self.decrypt(os.fspath(path))
        data = codecs.file_content(content, path)
        return codecs.decode(data) if self.decode else data

    def _row(self, index: int) -> Row:
        return [self._value(value) for value in self._samples[index]]

    def _value(self, value: Any) -> np.ndarray:
        return self._image(value.path) if isinstance(value, ImageFile) else np.array(value)

    def _labels(self, name: str) -> np.ndarray:
        if name not in self.column_names:
            return super()._labels(name)
        position = self.column_names.index(name)
        return np.array([sample[position] for sample in self._samples])


class SplitFolderDataset(ListedDataset):
    """A reader with the usual arguments, `usage` among them."""

    _usages: Sequence[str] = ("test", "train")

    def __init__(
        self,
        dataset_dir: str,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._set_decoding(decode)
        self.dataset_dir = files.folder(dataset_dir)
        self._parts_used = files.parts(type(self).__name__, usage, self._usages)
