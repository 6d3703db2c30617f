"""Sampling negative classes for sampled losses."""

from mindspore._checks import check_bool, check_int
from mindspore._ops.base import Tensor, dispatch, next_key
from msjax.ops.candidates import sample_candidates

__all__ = ["uniform_candidate_sampler", "log_uniform_candidate_sampler"]

Samples = tuple[Tensor, Tensor, Tensor]


def _sample(
    owner: str, true_classes: Tensor, num_true: int, count: int, unique: bool, classes: int, seed: int, **options: bool
) -> Samples:
    if true_classes.shape[1:] != (num_true,):
        raise ValueError(f"For '{owner}', 'true_classes' must have shape (n, {num_true}), not {true_classes.shape}.")
    check_int(owner, "range_max", classes, 1)
    check_int(owner, "num_sampled", count, 1, classes if check_bool(owner, "unique", unique) else None)
    key = next_key(check_int(owner, "seed", seed, 0) or None)
    return dispatch(sample_candidates, true_classes, key, count=count, classes=classes, unique=unique, **options)


def uniform_candidate_sampler(
    true_classes: Tensor,
    num_true: int,
    num_sampled: int,
    unique: bool,
    range_max: int,
    seed: int = 0,
    remove_accidental_hits: bool = False,
) -> Samples:
    """Draw classes uniformly from `[0, range_max)`; also the expected counts of the true and the drawn classes."""
    arguments = (true_classes, num_true, num_sampled, unique, range_max, seed)
    return _sample("uniform_candidate_sampler", *arguments, log_uniform=False, avoid_true=remove_accidental_hits)


def log_uniform_candidate_sampler(
    true_classes: Tensor,
    num_true: int = 1,
    num_sampled: int = 5,
    unique: bool = True,
    range_max: int = 5,
    seed: int = 0,
) -> Samples:
    """`uniform_candidate_sampler` under a Zipf-like distribution, for classes sorted by falling frequency."""
    arguments = (true_classes, num_true, num_sampled, unique, range_max, seed)
    return _sample("log_uniform_candidate_sampler", *arguments, log_uniform=True, avoid_true=False)
