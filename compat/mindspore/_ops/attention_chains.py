"""Recognising attention that a script spells out: a product, scalings and masks, a softmax, and a second product."""

from __future__ import annotations

import re
from typing import Any

import jax.numpy as jnp

from mindspore._engine.code import Instruction
from mindspore._engine.fusion import Chain, Flow, Link
from msjax.ops import casting, cudnn, elementwise, gathering, products, shapes
from msjax.ops.stepwise_attention import attend_in_steps

_MAX_STEPS = 8
# By kernel, and by which input holds the scores: the step's name in `attend_in_steps`.
_STEPS: dict[Any, dict[int, str]] = {
    jnp.multiply: {0: "multiply", 1: "multiply"},
    elementwise.divide: {0: "divide"},
    elementwise.real_divide: {0: "divide"},
    jnp.add: {0: "add", 1: "add"},
    elementwise.subtract: {0: "subtract"},
    gathering.masked_fill: {0: "fill"},
    jnp.where: {1: "keep", 2: "fill"},
}
Axes = tuple[int, ...]


def find(flow: Flow, softmax: Instruction, platform: str) -> Chain | None:
    """The attention around `softmax`, if cuDNN may be able to run it."""
    shape = softmax[0].out_types[0].shape
    over_keys = softmax[0].options.get("axis", -1) in (-1, len(shape) - 1)
    if platform != "gpu" or len(shape) not in (3, 4) or 0 in shape or not over_keys:
        return None
    before, after = _back_to_product(flow, softmax[2], _MAX_STEPS), _on_to_product(flow, softmax[1])
    if not before or not after:
        return None
    first, second = before[0].instruction[0], after[-1].instruction[0]
    queries_and_keys, values_and_result = _scores_axes(first), _result_axes(second)
    steps = [link for link in before[1:] if link.instruction[0].kernel in _STEPS]
    masked = {link.instruction[0].out_types[0].shape for link in steps if _name(link) not in ("multiply", "divide")}
    dtypes = {kind.dtype for kind in (*first.in_types, *second.in_types)}
    if not (queries_and_keys and values_and_result) or len(masked) > 1:
        return None
    if len(dtypes) > 1 or dtypes.pop() not in cudnn.DTYPES:
        return None
    options = {
        "steps": tuple(map(_name, steps)),
        "axes": (*queries_and_keys, *values_and_result),
        "batch": (masked.pop() if masked else shape)[:-2],
        "result_batch": second.in_types[0].shape[:-2],
    }
    return Chain([*before, Link(softmax, 0), *after], attend_in_steps, options)


def _name(link: Link) -> str:
    return _STEPS[link.instruction[0].kernel][link.position or 0]


def _back_to_product(flow: Flow, reference: int, room: int) -> list[Link] | None:
    instruction = flow.makers.get(reference)
    if instruction is None or room < 0:
        return None
    op = instruction[0]
    if _equation(op):
        return [Link(instruction, None)]
    for position in (0,) if _keeps_matrices(op) else _scores_positions(op):
        if found := _back_to_product(flow, instruction[2 + position], room - 1):
            return [*found, Link(instruction, position)]
    return None


def _on_to_product(flow: Flow, reference: int) -> list[Link] | None:
    links = []
    while (instruction := flow.users[reference][0]) is not None and instruction[2] == reference:
        links.append(Link(instruction, 0))
        if not _keeps_matrices(instruction[0]):
            return links if _equation(instruction[0]) else None
        reference = instruction[1]
    return None


def _keeps_matrices(op: Any) -> bool:
    """A cast between floats, or a regrouping of the batch axes."""
    if op.kernel not in (casting.cast, shapes.reshape):
        return False
    given, made = op.in_types[0], op.out_types[0]
    floats = all(jnp.issubdtype(kind.dtype, jnp.floating) for kind in (given, made))
    return floats and given.shape[-2:] == made.shape[-2:] and len(made.shape) in (3, 4)


def _scores_positions(op: Any) -> list[int]:
    """The inputs of `op` that could be scores on their way to the softmax."""
    positions = []
    for position, name in _STEPS.get(op.kernel, {}).items():
        scores, other = op.in_types[position], op.in_types[min(1, position) - 1]
        by_number = name not in ("multiply", "divide") or getattr(other, "size", 1) == 1
        if scores is op.out_types[0] and by_number and not op.options:
            positions.append(position)
    return positions


def _equation(op: Any) -> tuple[str, str, str] | None:
    """The letters of the operands and the result, for a batched matrix product without broadcasting."""
    if op.kernel not in (products.matmul, products.einsum) or len(op.in_types) != 2:
        return None
    batch = "AB"[: len(op.out_types[0].shape) - 2]
    if op.kernel is products.matmul:
        left, right = (
            ("km" if op.options.get("transpose_a") else "mk"),
            ("nk" if op.options.get("transpose_b") else "kn"),
        )
        terms = [batch + left, batch + right, batch + "mn"]
    else:
        terms = re.split(",|->", op.options["equation"].replace(" ", "").replace("...", "@#"[: len(batch)]))
    kinds = *op.in_types, op.out_types[0]
    if len(terms) != 3 or any(len({*term}) != len(kind.shape) for term, kind in zip(terms, kinds)):
        return None
    sizes = {(letter, size) for term, kind in zip(terms, kinds) for letter, size in zip(term, kind.shape)}
    regular = len(sizes) == len(batch) + 3 and {len(term) for term in terms} == {len(batch) + 2}
    return (terms[0], terms[1], terms[2]) if batch and regular else None


def _scores_axes(op: Any) -> tuple[Axes, Axes] | None:
    """The transpositions that make both operands `(*batch, length, width)`, if the first holds the queries."""
    queries, keys, scores = _equation(op) or ("", "", "")
    width = "".join({*queries} - {*scores})
    return _orders((queries, scores[:-1] + width), (keys, scores[:-2] + scores[-1] + width))


def _result_axes(op: Any) -> tuple[Axes, Axes] | None:
    """The transpositions of the values to `(*batch, length, width)`, and of such a result to the product's."""
    weights, values, result = _equation(op) or ("", "", "")
    width = "".join({*values} - {*weights})
    return _orders((values, weights[:-2] + weights[-1] + width), (weights[:-1] + width, result))


def _orders(*pairs: tuple[str, str]) -> Any:
    if any(sorted(given) != sorted(wanted) for given, wanted in pairs):
        return None
    return tuple(tuple(map(given.index, wanted)) for given, wanted in pairs)
