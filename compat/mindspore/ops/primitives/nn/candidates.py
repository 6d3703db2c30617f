"""Operators that sample negative classes."""

import numpy as np

from mindspore._checks import check_int
from mindspore._ops.base import Tensor, as_tensor, read
from mindspore._ops.nn import candidates as _ops
from mindspore.ops.primitive import Primitive

__all__ = ["UniformCandidateSampler", "LogUniformCandidateSampler", "ComputeAccidentalHits"]


class UniformCandidateSampler(Primitive):
    """`uniform_candidate_sampler` with its options fixed."""

    def __init__(
        self,
        num_true: int,
        num_sampled: int,
        unique: bool,
        range_max: int,
        seed: int = 0,
        remove_accidental_hits: bool = False,
    ) -> None:
        super().__init__()
        self.num_true, self.num_sampled, self.unique, self.range_max = num_true, num_sampled, unique, range_max
        self.seed, self.remove_accidental_hits = seed, remove_accidental_hits

    def __call__(self, true_classes: Tensor) -> _ops.Samples:
        options = (self.num_true, self.num_sampled, self.unique, self.range_max, self.seed)
        return _ops.uniform_candidate_sampler(true_classes, *options, self.remove_accidental_hits)


class LogUniformCandidateSampler(Primitive):
    """`log_uniform_candidate_sampler` with its options fixed."""

    def __init__(
        self, num_true: int = 1, num_sampled: int = 5, unique: bool = True, range_max: int = 5, seed: int = 0
    ) -> None:
        super().__init__()
        self.num_true, self.num_sampled, self.unique, self.range_max = num_true, num_sampled, unique, range_max
        self.seed = seed

    def __call__(self, true_classes: Tensor) -> _ops.Samples:
        options = (self.num_true, self.num_sampled, self.unique, self.range_max, self.seed)
        return _ops.log_uniform_candidate_sampler(true_classes, *options)


class ComputeAccidentalHits(Primitive):
    """Where a sampled class is a true one: the row, the sample's position, and the lowest float32 to mask it with."""

    def __init__(self, num_true: int = 1) -> None:
        super().__init__()
        self.num_true = check_int(self.name, "num_true", num_true, 1)

    def __call__(self, true_classes: Tensor, sampled_candidates: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows, _, positions = read(true_classes.reshape(-1, self.num_true, 1) == sampled_candidates).nonzero()
        weights = np.full(len(rows), np.finfo(np.float32).min)
        return as_tensor(rows.astype(np.int32)), as_tensor(positions), as_tensor(weights)
