"""Dropout."""

from mindspore._checks import check_bool, check_number
from mindspore._ops.base import Tensor, dispatch, next_key
from mindspore._ops.nn.arguments import check_rank
from msjax.ops import dropout as kernels

__all__ = ["dropout", "dropout1d", "dropout2d", "dropout3d"]


def dropout(input: Tensor, p: float = 0.5, training: bool = True, seed: int | None = None) -> Tensor:
    """Zero each element with probability `p` and scale the rest by `1 / (1 - p)`."""
    check_number("dropout", "p", p, 0, 1)
    if not check_bool("dropout", "training", training) or p == 0:
        return input
    return dispatch(kernels.dropout, input, next_key(seed), 1.0 - p)


def drop_channels(rank: int, x: Tensor, p: float, training: bool) -> Tensor:
    owner = f"dropout{rank}d"
    check_number(owner, "p", p, 0, 1)
    check_rank(owner, x.shape, rank + 1, rank + 2)
    if not training or p == 0:
        return x
    return dispatch(kernels.dropout, x, next_key(), 1.0 - p, shared_axes=rank)


def dropout1d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """`dropout` of whole channels of `(N, C, L)`."""
    return drop_channels(1, input, p, training)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """`dropout` of whole channels of `(N, C, H, W)`."""
    return drop_channels(2, input, p, training)


def dropout3d(input: Tensor, p: float = 0.5, training: bool = True) -> Tensor:
    """`dropout` of whole channels of `(N, C, D, H, W)`."""
    return drop_channels(3, input, p, training)
