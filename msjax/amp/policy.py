"""Which operators run in which precision."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import jax
import ml_dtypes
import numpy as np

Condition = tuple[str, str, Sequence[Any]]
FLOAT32 = np.dtype(np.float32)
LOW_DTYPES = (np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16))


def list_target_dtype_ops() -> list[str]:
    """The operators that run in low precision by default."""
    return ["conv_general_dilated", "dot_general"]


def list_fp32_ops() -> list[str]:
    """The operators that run in float32 by default: they accumulate, or their results have a wide range."""
    return [
        "acos", "asin", "cosh", "cumlogsumexp", "cumprod", "cumsum", "digamma", "erf_inv", "exp", "exp2", "expm1",
        "integer_pow", "lgamma", "log", "log1p", "pow", "reduce_prod", "reduce_sum", "reduce_window_sum", "rsqrt",
        "sinh", "sort", "square", "tan", "top_k",
    ]  # fmt: skip


def list_conditional_fp32_ops() -> list[Condition]:
    """`(operator, parameter, values)`: float32 by default if the parameter has one of the values."""
    return [("jit", "name", ["softplus", "elu", "selu"])]


def list_widest_type_ops() -> list[str]:
    """The operators that run in the widest dtype among their inputs."""
    return [
        "add", "add_any", "atan2", "clamp", "concatenate", "div", "dynamic_update_slice", "eq", "ge", "gt", "le", "lt",
        "max", "min", "mul", "ne", "pad", "rem", "select_n", "stack", "sub",
    ]  # fmt: skip


def list_neutral_ops() -> list[str]:
    """The operators that run in whatever dtype arrives. One in none of the lists keeps its original dtypes."""
    return [
        "abs", "argmax", "argmin", "broadcast_in_dim", "ceil", "copy", "cos", "cummax", "cummin", "dynamic_slice",
        "erf", "floor", "gather", "is_finite", "logistic", "neg", "reduce_max", "reduce_min", "reduce_window_max",
        "reduce_window_min", "reshape", "rev", "round", "sign", "sin", "slice", "split", "sqrt", "squeeze",
        "stop_gradient", "tanh", "tile", "transpose", "unstack",
    ]  # fmt: skip


ANY_FLOAT_OPS = frozenset(list_target_dtype_ops() + list_fp32_ops() + list_widest_type_ops() + list_neutral_ops())


@dataclasses.dataclass(frozen=True)
class CastPolicy:
    """Operator names by precision. The names are JAX primitives for `convert`, and kernels for the facade's levels."""

    target_dtype: np.dtype
    target_dtype_ops: frozenset[str] = frozenset()
    fp32_ops: frozenset[str] = frozenset()
    conditional_fp32_ops: tuple[tuple[str, str, tuple[str, ...]], ...] = ()
    excluded_names: frozenset[str] = frozenset()

    def dtype_for(self, op: str, params: Mapping[str, Any]) -> np.dtype | None:
        """The dtype of the operator's float inputs, or None if the lists leave it open."""
        if op in self.target_dtype_ops:
            return self.target_dtype
        matches = (op == name and str(params.get(key)) in values for name, key, values in self.conditional_fp32_ops)
        return FLOAT32 if op in self.fp32_ops or any(matches) else None


def _known_ops() -> set[str]:
    from jax.extend.core import Primitive, primitives

    modules = jax.lax, jax.lax.linalg, primitives
    found = {value.name for module in modules for value in vars(module).values() if isinstance(value, Primitive)}
    return found | ANY_FLOAT_OPS


def _listed(argument: str, given: Iterable[Any] | None, default: Iterable[Any]) -> list[Any]:
    if isinstance(given, str):
        raise TypeError(f"'{argument}' must be a list, but got the string {given!r}.")
    return list(default if given is None else given)


def make_policy(
    target_dtype: Any, target_dtype_ops: Iterable[str] | None, fp32_ops: Iterable[str] | None,
    conditional_fp32_ops: Iterable[Condition] | None, excluded_names: Iterable[str] | None,
) -> CastPolicy:  # fmt: skip
    """Check lists of JAX primitives. A list that is given replaces its default."""
    by_name = {dtype.name: dtype for dtype in LOW_DTYPES}
    name = getattr(target_dtype, "__name__", str(target_dtype)).lower()
    if name not in by_name:
        raise ValueError(f"'target_dtype' must be one of {list(by_name)}, but got {target_dtype!r}.")
    low = frozenset(_listed("target_dtype_ops", target_dtype_ops, list_target_dtype_ops()))
    wide = frozenset(_listed("fp32_ops", fp32_ops, list_fp32_ops()))
    conditions = _listed("conditional_fp32_ops", conditional_fp32_ops, list_conditional_fp32_ops())
    if not all(len(entry) == 3 and isinstance(entry[2], (list, tuple)) for entry in conditions):
        raise ValueError(f"Each of 'conditional_fp32_ops' must be (operator, parameter, list), but got {conditions}.")
    conditional = {entry[0] for entry in conditions}
    if unknown := (low | wide | conditional) - _known_ops():
        raise ValueError(f"Unknown operators {sorted(unknown)}; they go by JAX primitive name, such as 'dot_general'.")
    if twice := (low & wide) | (low & conditional) | (wide & conditional):
        raise ValueError(
            f"The operators {sorted(twice)} are in two lists. Defaults count, so to move one pass both lists."
        )
    frozen = tuple((op, key, tuple(map(str, values))) for op, key, values in conditions)
    return CastPolicy(by_name[name], low, wide, frozen, frozenset(_listed("excluded_names", excluded_names, ())))
