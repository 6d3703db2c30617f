"""Cast policies at the dispatch point. One rule is in force at a time: that of the innermost cell with its own."""

from __future__ import annotations

import dataclasses
import functools
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore import context
from mindspore._checks import check_choice
from mindspore._engine import dispatch, intercept
from mindspore._ops.base import Tensor
from mindspore._ops.nests import map_tensors, tensors_in
from msjax.amp.conversion import run_with_policy
from msjax.amp.policy import FLOAT32, CastPolicy
from msjax.ops import casting

FLAG_DTYPES = {"fp16": mstype.float16, "bf16": mstype.bfloat16, "fp32": mstype.float32}
Rule = Callable[[Callable[..., Any], Any, tuple[Any, ...], dict[str, Any]], Any]

# Explicit casts, optimizer updates and loss scaling keep their dtypes under every rule.
_EXEMPT_MODULES = ("msjax.ops.casting", "msjax.optim", "msjax.amp")
# These take float32 parameters and running statistics beside an input of any precision.
_MIXED_KERNELS = ("batch_norm", "instance_norm")


class _Scope(threading.local):
    rule: Rule | None = None


_scope = _Scope()


def _cast_one(dtype: np.dtype, x: Tensor) -> Tensor:
    wanted = x.dtype.is_floating_point and x._value.type.dtype != dtype
    return dispatch(casting.cast, x, dtype=dtype) if wanted else x


def cast_floats(nest: Any, dtype: np.dtype) -> Any:
    """`nest` with its floating-point tensors in `dtype`."""
    return map_tensors(functools.partial(_cast_one, dtype), nest)


def _name(kernel: Any) -> str:
    return getattr(kernel, "__name__", "")


def _route(proceed: Callable[..., Any], kernel: Any, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
    rule = _scope.rule
    if rule is None or (getattr(kernel, "__module__", None) or "").startswith(_EXEMPT_MODULES):
        return proceed(kernel, *operands, **options)
    return rule(proceed, kernel, operands, options)


@dataclasses.dataclass(frozen=True)
class Uniform:
    """`to_float`. PyNative mode casts the inputs of every operator, graph mode only those that meet a parameter."""

    dtype: np.dtype

    def __call__(self, proceed: Any, kernel: Any, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if not _graph_mode() or any(x._keeps_node for x in tensors_in(operands)):
            count = 1 if _name(kernel) in _MIXED_KERNELS and self.dtype != FLOAT32 else len(operands)
            operands = (*cast_floats(operands[:count], self.dtype), *operands[count:])
        return proceed(kernel, *operands, **options)


@dataclasses.dataclass(frozen=True)
class ByKernel:
    """A policy over kernel names. With `cast_back`, what ran in low precision returns float32."""

    policy: CastPolicy
    cast_back: bool

    def __call__(self, proceed: Any, kernel: Any, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
        dtype = self.policy.dtype_for(_name(kernel), options)
        floats = {x._value.type.dtype for x in tensors_in(operands) if x.dtype.is_floating_point}
        if dtype is None and floats == {FLOAT32, self.policy.target_dtype}:
            dtype = FLOAT32  # the widest
        if dtype is None or (dtype == FLOAT32 and np.dtype(np.float64) in floats):
            return proceed(kernel, *operands, **options)
        result = proceed(kernel, *cast_floats(operands, dtype), **options)
        # A layer's bias is added at the widest input type, which is its own.
        bias = operands[2] if _name(kernel) in ("dense", "conv", "conv_transpose") and len(operands) > 2 else None
        if dtype != FLOAT32 and (self.cast_back or (bias is not None and bias.dtype is mstype.float32)):
            return cast_floats(result, FLOAT32)
        return result


@functools.lru_cache(maxsize=4096)
def _converted(kernel: Callable[..., Any], policy: CastPolicy) -> Callable[..., Any]:
    @functools.wraps(kernel, updated=())
    def converted(*operands: Any, **options: Any) -> Any:
        return run_with_policy(functools.partial(kernel, **options), policy, operands, {}, widen=True)

    return converted


@dataclasses.dataclass(frozen=True)
class ByPrimitive:
    """A policy over JAX primitives, as `msjax.amp.convert` applies it, within each kernel."""

    policy: CastPolicy

    def __call__(self, proceed: Any, kernel: Any, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
        return proceed(_converted(kernel, self.policy), *operands, **options)


def _graph_mode() -> bool:
    return context.get_context("mode") == context.GRAPH_MODE


@dataclasses.dataclass(frozen=True)
class Caster:
    """Runs a function, or a cell's `construct`, under `rule`, and casts its float results to `results` if set."""

    rule: Rule
    results: np.dtype | None = None

    def __call__(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        outer, _scope.rule = _scope.rule, self.rule
        try:
            if isinstance(self.rule, Uniform) and _graph_mode():
                args, kwargs = cast_floats((args, kwargs), self.rule.dtype)
            if outer is None:
                with intercept(_route):
                    output = function(*args, **kwargs)
            else:
                output = function(*args, **kwargs)
        finally:
            _scope.rule = outer
        return output if self.results is None else cast_floats(output, self.results)


def set_cell_dtype(cell: Any, dtype: Any) -> None:
    """Make a cell and all below it compute in `dtype`; the last call wins."""
    check_choice("to_float", "dst_type", dtype, FLAG_DTYPES.values())
    caster = Caster(Uniform(dtype.numpy))
    for _, member in cell.cells_and_names():
        member._caster = caster
        vars(member).update({flag: value is dtype for flag, value in FLAG_DTYPES.items()})
