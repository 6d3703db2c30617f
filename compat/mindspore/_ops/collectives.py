"""Collectives on tensors, with their gradients.

Each runs when it is called, not when its result is read, so all ranks run them in the same order.
"""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_choice, check_int, check_tensor
from mindspore._engine import alias, custom_gradient, device_array, intercept, local
from mindspore._ops.base import Tensor, dispatch, from_array, read
from msjax.distributed import cluster, collectives

Ranks = tuple[int, ...]


class ReduceOp:
    """How a collective combines values."""

    SUM, MAX, MIN, PROD = "sum", "max", "min", "prod"


def position(ranks: Ranks) -> int:
    """This process's place among `ranks`."""
    rank = cluster.join().rank
    if rank not in ranks:
        raise RuntimeError(f"Rank {rank} cannot take part in a collective of the ranks {ranks}.")
    return ranks.index(rank)


def _run(collective: Any, ranks: Ranks, x: Tensor, backward: Callable[[Tensor], Tensor], *options: Any) -> Tensor:
    position(ranks)
    array = device_array(check_tensor(collective.__name__, "the input", x))
    with jax.enable_x64(True):
        (result,) = collectives.run(collective, ranks, [array], *options)
    return custom_gradient([x], [from_array(result)], lambda arrived: [backward(arrived[0])])[0]


def all_reduce(x: Tensor, op: str, ranks: Ranks) -> Tensor:
    """Combine the ranks' tensors; each gets the result."""
    check_choice("AllReduce", "op", op, collectives.REDUCTIONS)
    if len(ranks) == 1:
        return alias(x)

    def backward(gradient: Tensor) -> Tensor:
        total = all_reduce(gradient, "sum", ranks)
        return total if op == "sum" else total * result / x if op == "prod" else total * (x == result)

    result = _run(collectives.all_reduce, ranks, x, backward, op)
    return result


def all_gather(x: Tensor, ranks: Ranks) -> Tensor:
    """The ranks' tensors, stacked."""
    if len(ranks) == 1:
        return alias(x)[None]
    return _run(collectives.all_gather, ranks, x, lambda gradient: reduce_scatter(gradient, "sum", ranks))


def all_to_all(rows: Tensor, ranks: Ranks) -> Tensor:
    """Row `i` goes to the `i`-th rank; row `j` of the result comes from the `j`-th."""
    if len(ranks) == 1:
        return alias(rows)
    return _run(collectives.all_to_all, ranks, rows, lambda gradient: all_to_all(gradient, ranks))


def reduce_scatter(rows: Tensor, op: str, ranks: Ranks) -> Tensor:
    """The `i`-th rank gets the combination of every rank's row `i`."""
    return combine_rows(all_to_all(rows, ranks), op)


def combine_rows(rows: Tensor, op: str) -> Tensor:
    return dispatch(collectives.reduce_rows, rows, how=check_choice("ReduceScatter", "op", op, collectives.REDUCTIONS))


def broadcast(x: Tensor, root: int, ranks: Ranks) -> Tensor:
    """The tensor of the `root`-th rank."""
    is_root = position(ranks) == check_int("Broadcast", "the root rank", root, 0, len(ranks) - 1)
    with intercept(None):
        share = dispatch(jnp.where, is_root, x, dispatch(jnp.zeros_like, x))
    return all_reduce(share, "sum", ranks)


def exchange(parts: Sequence[Tensor], ranks: Ranks) -> list[Tensor]:
    """`all_to_all` for tensors of any sizes; gives the flattened tensor from each rank."""
    if len(parts) != len(ranks):
        raise ValueError(f"There must be an input for each of the {len(ranks)} ranks, but got {len(parts)}.")
    sizes = read(all_gather(from_array(np.array([part.size for part in parts], np.int64)), ranks))
    length = -(-int(sizes.max()) // 64) * 64  # similar sizes then share a program
    rows = all_to_all(dispatch(collectives.padded_rows, list(parts), length=length), ranks)
    return [rows[source, :size] for source, size in enumerate(sizes[:, position(ranks)].tolist())]


def exchange_objects(objects: Sequence[Any], ranks: Ranks) -> list[Any]:
    """`all_to_all` for Python objects. They are pickled, so the ranks must trust each other."""
    parts = [from_array(np.frombuffer(pickle.dumps(item), np.uint8)) for item in objects]
    return [pickle.loads(read(part).tobytes()) for part in exchange(parts, ranks)]


def sum_all(tensors: Sequence[Tensor], ranks: Ranks, divisor: int | None = None) -> tuple[Tensor, ...]:
    """The sum over the ranks of each tensor, in one collective for each dtype."""
    results = list(tensors)
    with intercept(None):
        for dtype in dict.fromkeys(tensor.dtype for tensor in tensors):
            chosen = [index for index, tensor in enumerate(tensors) if tensor.dtype is dtype]
            total = all_reduce(dispatch(collectives.pack, [tensors[index] for index in chosen]), "sum", ranks)
            shapes = tuple(tensors[index].shape for index in chosen)
            parts = dispatch(collectives.unpack, total, divisor, shapes=shapes, dtype=dtype.numpy)
            for index, part in zip(chosen, parts):
                results[index] = part
    return tuple(results)


def barrier(ranks: Ranks) -> None:
    """Wait for all of `ranks`."""
    read(all_reduce(from_array(np.zeros(1, np.float32)), "sum", ranks))


def transfer(x: Tensor, source: int, destination: int, tag: int) -> Tensor:
    """Called by two world ranks with one tag, and tensors of one size and dtype; both get the tensor of `source`."""
    if source == destination:
        raise ValueError(f"Rank {source} cannot send to itself.")
    pair = (min(source, destination), max(source, destination))
    # Ends that disagree would hang, or take one message for another.
    terms = np.array([source, tag, x.size, zlib.crc32(str(x.dtype).encode())], np.int64)
    if (read(all_gather(from_array(terms), pair)) != terms).any():
        raise RuntimeError(
            f"The message from rank {source} to rank {destination} has the tag {tag} and is {x.dtype} of shape "
            f"{x.shape} here, but not on the other rank. Messages pair up in order."
        )
    return broadcast(x.reshape(-1), pair.index(source), pair).reshape(x.shape)


def blank(shape: Sequence[int], dtype: Any) -> Tensor:
    """Zeros to receive into. They are watched, as their gradient must be sent back."""
    zeros = from_array(np.zeros(shape, mstype.as_dtype(dtype).numpy))
    for tape in local.state.tapes:
        tape.watch(zeros)
    return zeros
