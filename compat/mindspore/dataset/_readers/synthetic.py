"""Datasets of random values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_int
from mindspore.dataset import _random
from mindspore.dataset._pipeline.chunks import Row
from mindspore.dataset._pipeline.dataset import positions
from mindspore.dataset._pipeline.sources import MappableDataset
from mindspore.dataset.schema import Schema


class RandomDataset(MappableDataset):
    """Rows of small random numbers, in the columns of `schema`; sizes that it leaves open are random too."""

    def __init__(
        self,
        total_rows: int | None = None,
        schema: Schema | str | None = None,
        columns_list: list[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        cache: Any = None,
        shuffle: bool | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, None, num_shards, shard_id)
        self._seed, schema = _random.fresh_seed(), schema if isinstance(schema, Schema) else Schema(schema)
        rows = total_rows or schema.num_rows or int(np.random.default_rng(self._seed).integers(1, 1025))
        self.total_rows = check_int("RandomDataset", "total_rows", rows, 1)
        columns = schema.columns or [{"name": "c0", "type": "uint8"}]
        names = [column["name"] for column in columns]
        self.column_names = columns_list or names
        self._columns = [columns[i] for i in positions("RandomDataset", self.column_names, names)]

    def _length(self) -> int:
        return self.total_rows

    def _row(self, index: int) -> Row:
        rng = np.random.default_rng((self._seed, index))
        shapes = ([rng.integers(1, 33) if size < 0 else size for size in c.get("shape", [-1])] for c in self._columns)
        return [
            rng.integers(0, 128, shape).astype(c["type"].removesuffix("ing")) for c, shape in zip(self._columns, shapes)
        ]


class FakeImageDataset(MappableDataset):
    """Random uint8 `image`s and uint32 `label`s, the same for the same `base_seed`."""

    column_names = ("image", "label")

    def __init__(
        self,
        num_images: int = 1000,
        image_size: Sequence[int] = (224, 224, 3),
        num_classes: int = 10,
        base_seed: int = 0,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.num_images = check_int("FakeImageDataset", "num_images", num_images, 1)
        self.image_size = [check_int("FakeImageDataset", "image_size", size, 1) for size in image_size]
        self._classes, self.base_seed = check_int("FakeImageDataset", "num_classes", num_classes, 1), base_seed

    def _length(self) -> int:
        return self.num_images

    def _row(self, index: int) -> Row:
        rng = np.random.default_rng((self.base_seed, index))
        return rng.integers(0, 256, self.image_size, np.uint8), np.array(rng.integers(self._classes), np.uint32)

    def num_classes(self) -> int:
        return self._classes
