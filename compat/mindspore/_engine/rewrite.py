"""Swapping ops for faster variants, and keeping images channels-last from one op to the next.

The engine only moves layouts. Which kernels have variants is said in `RULES`, by the operators.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax

from mindspore._engine.code import Code, result_bytes
from mindspore._engine.fusion import fuse
from mindspore._engine.op import Mask, Op, Pullback, example, op_for
from mindspore._engine.values import ArrayType, array_type


class Variant(NamedTuple):
    """A kernel that stands in for an op's own, in its forward and first backward pass."""

    kernel: Callable[..., Any]
    options: dict[str, Any]
    images: tuple[int, ...] = ()
    """The positions of the flat inputs that it takes channels-last. If there are any, so are its 4-D results."""


# By kernel: `rule(op, which of its inputs are channels-last now, platform)` gives a variant, or None to leave the op.
RULES: dict[Callable[..., Any], Callable[[Op, Mask, str], Variant | None]] = {}

_LONG_CODE = 256
_LIGHT_OP_BYTES = 1 << 17

_POINTWISE = {
    "abs", "add", "and", "clamp", "convert_element_type", "copy", "cos", "div", "eq", "erf", "erfc", "exp", "exp2",
    "expm1", "ge", "gt", "integer_pow", "is_finite", "le", "log", "log1p", "logistic", "lt", "max", "min", "mul", "ne",
    "neg", "not", "or", "pow", "rsqrt", "select_n", "sign", "sin", "sqrt", "square", "stop_gradient", "sub", "tanh",
}  # fmt: skip


def rewrite(code: Code, outputs: Sequence[int], platform: str) -> tuple[Code, list[int]]:
    """New code, and the references in it of `outputs`."""
    code, outputs = fuse(code, outputs, platform)
    rewriter = _Rewriter(platform, moves_images=not _is_long_and_light_inference(code))
    for op, slot, *references in code:
        rewriter.add(op, slot, references)
    references = [rewriter.reference(output, False) for output in outputs]
    return tuple(rewriter.code), references


def _is_long_and_light_inference(code: Code) -> bool:
    """Hundreds of ops on small arrays, with no gradient: image variants cost more to compile than they save."""
    if len(code) < _LONG_CODE or any(isinstance(op, Pullback) for op, *_ in code):
        return False
    return result_bytes(code) < _LIGHT_OP_BYTES * len(code)


class _Rewriter:
    def __init__(self, platform: str, moves_images: bool) -> None:
        self.platform, self.moves_images, self.slots = platform, moves_images, 0
        self.code: list[tuple[Any, ...]] = []
        self.types: dict[int, ArrayType] = {}
        self.moved: set[int] = set()  # the old references whose values are made channels-last
        self.forms: dict[tuple[int, bool], int] = {}  # the new reference of an old one, by whether it is channels-last

    def add(self, op: Op, slot: int, references: list[int]) -> None:
        self.types.update(zip(references, op.in_types))
        self.types.update(enumerate(op.out_types, slot))
        forward = op.primal or op
        layouts = tuple(reference in self.moved for reference in references[: len(forward.in_types)])
        variant, takes, gives = _variant(forward, layouts, self.platform, self.moves_images)
        if isinstance(op, Pullback):
            variant = variant.derived(Pullback, op.wanted, op.seeded)
            seeds = tuple(layout for layout, seeded in zip(gives, op.seeded) if seeded)
            takes, gives = takes + seeds, tuple(layout for layout, wanted in zip(takes, op.wanted) if wanted)
        first = self._emit(variant, list(map(self.reference, references, takes)))
        for offset, channels_last in enumerate(gives):
            self.forms[slot + offset, channels_last] = first + offset
            if channels_last:
                self.moved.add(slot + offset)

    def reference(self, old: int, channels_last: bool) -> int:
        if old < 0 and not channels_last:
            return old
        if (old, channels_last) not in self.forms:
            kind = self.types[old] if channels_last else _moved(self.types[old])
            move = op_for(_to_channels_last if channels_last else _to_channels_first, (kind,))
            self.forms[old, channels_last] = self._emit(move, [self.reference(old, not channels_last)])
        return self.forms[old, channels_last]

    def _emit(self, op: Op, references: list[int]) -> int:
        self.code.append((op, self.slots, *references))
        self.slots += len(op.out_types)
        return self.code[-1][1]


@functools.lru_cache(maxsize=1 << 12)
def _variant(op: Op, layouts: Mask, platform: str, moves_images: bool) -> tuple[Op, Mask, Mask]:
    """The op to run, and which of its inputs and results are channels-last."""
    rule = RULES.get(op.kernel, _if_pointwise)
    variant = rule(op, layouts, platform) if type(op) is Op else None
    if variant is None or (variant.images and not moves_images):
        return op, (False,) * len(op.in_types), (False,) * len(op.out_types)
    takes = tuple(position in variant.images for position in range(len(op.in_types)))
    gives = tuple(any(takes) and is_image(kind) for kind in op.out_types)
    types = [_moved(kind) if moved else kind for kind, moved in zip(op.in_types, takes)]
    return Op(variant.kernel, op.in_tree.unflatten(types), variant.options), takes, gives


def is_image(kind: Any) -> bool:
    return isinstance(kind, ArrayType) and len(kind.shape) == 4


def _if_pointwise(op: Op, layouts: Mask, platform: str) -> Variant | None:
    """An op that treats each element alike works in either layout."""
    arrays = [kind for kind in (*op.in_types, *op.out_types) if isinstance(kind, ArrayType) and kind.shape]
    if not any(layouts) or not all(map(is_image, arrays)) or "shape" in op.options:
        return None
    traced = op.function.trace(*map(example, op.in_types)).jaxpr  # type: ignore[attr-defined]
    if any(getattr(constant, "ndim", 0) for constant in traced.consts) or not all(
        map(_is_pointwise, _equations(traced))
    ):
        return None
    return Variant(op.kernel, op.options, tuple(i for i, kind in enumerate(op.in_types) if is_image(kind)))


def _equations(jaxpr: Any) -> Iterator[Any]:
    for equation in jaxpr.eqns:
        inner = equation.params.get("jaxpr") or equation.params.get("call_jaxpr")
        is_call = equation.primitive.name in ("jit", "pjit", "custom_jvp_call")
        yield from _equations(inner) if is_call else (equation,)


def _is_pointwise(equation: Any) -> bool:
    if equation.primitive.name == "broadcast_in_dim":
        return equation.invars[0].aval.ndim in (0, 4)
    return equation.primitive.name in _POINTWISE


def _moved(kind: ArrayType) -> ArrayType:
    batch, channels, height, width = kind.shape
    return array_type((batch, height, width, channels), kind.dtype)


def _to_channels_last(x: jax.Array) -> jax.Array:
    return x.transpose(0, 2, 3, 1)


def _to_channels_first(x: jax.Array) -> jax.Array:
    return x.transpose(0, 3, 1, 2)
