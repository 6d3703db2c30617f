"""Getting values out, and the index checks that must pass first."""

from __future__ import annotations

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from mindspore._engine import backend
from mindspore._engine.dispatch import dispatch, intercept
from mindspore._engine.errors import user_line
from mindspore._engine.state import local
from mindspore._engine.values import HostValue, LazyTensor, Value, current, lend

_MAX_PENDING_CHECKS = 64


class Check(NamedTuple):
    outcome: Value
    error: type[Exception]
    owner: str
    low: int
    high: int
    line: tuple[str, int]

    def failure(self, index: int) -> Exception:
        return self.error(
            f"For '{self.owner}', index {index} is out of range: it must be in [{self.low}, {self.high}). "
            f"The call is at {self.line[0]}, line {self.line[1]}."
        )


class _Condition(Check):
    def failure(self, index: int) -> Exception:
        return self.error(f"{self.owner} The call is at {self.line[0]}, line {self.line[1]}.")


def computed(tensor: LazyTensor) -> Value:
    """The tensor's value, with its computation started."""
    value = current(tensor)
    trace = value.trace
    if trace is not None:
        trace.flush()
    return value


def read(tensor: LazyTensor) -> np.ndarray:
    """The tensor's contents. The array must not be changed."""
    value = computed(tensor)
    checks = local.state.checks
    if checks and type(value) is not HostValue:
        verify(checks)
    return np.asarray(value.array)


def device_array(tensor: LazyTensor) -> jax.Array:
    """The tensor's contents as a JAX array that stays valid whatever happens to the tensor."""
    value = computed(tensor)
    verify(local.state.checks)
    _upload(value)
    return lend(value).array


def upload(tensor: LazyTensor) -> None:
    """Start copying a tensor that is still in NumPy to the device."""
    _upload(current(tensor))


def _upload(value: Value) -> None:
    if type(value.array) is np.ndarray:
        with jax.enable_x64(True), jax.default_device(backend.device()):
            if type(value) is HostValue:
                value.upload()
            else:
                value.array = jax.device_put(value.array)


def check_indices(
    owner: str, indices: Any, low: int, high: int, ignore: int | None = None, error: type[Exception] = IndexError
) -> None:
    """Raise unless each index is in `[low, high)` or equals `ignore`: now if they are known, else at the next read.

    XLA would clamp a bad index silently.
    """
    if not isinstance(indices, LazyTensor):
        if isinstance(indices, int) and not low <= indices < high and indices != ignore:
            raise Check(None, error, owner, low, high, user_line()).failure(indices)  # type: ignore[arg-type]
        return
    value = current(indices)
    if not value.type.size:
        return
    # A step counter is in NumPy only at first. Checking it there would give the first step a program of its own.
    if type(value) is HostValue and not (indices._keeps_node and value.type.size == 1):
        least, most = value.bounds or value.find_bounds()
        if low <= least and most < high:
            return
        if type(value.array) is np.ndarray or backend.device().platform == "cpu":
            array = np.asarray(value.array)
            outside = array[((array < low) | (array >= high)) & (array != ignore)]
            if outside.size:
                raise Check(value, error, owner, low, high, user_line()).failure(outside[0])
            return
    with intercept(None):
        outcome = dispatch(first_outside, indices, low, high, ignore)._value
    defer(Check(outcome, error, owner, low, high, user_line()))


def check_true(condition: LazyTensor, message: str, error: type[Exception] = ValueError) -> None:
    """Raise at the next read unless all of `condition` holds."""
    if current(condition).type.size:
        with intercept(None):
            outcome = dispatch(first_outside, condition, 1, 2, None)._value
        defer(_Condition(outcome, error, message, 1, 2, user_line()))


def defer(check: Check) -> None:
    """Keep `check` until its outcome has been computed. One that a capture will compute goes to that capture."""
    if getattr(check.outcome.trace, "depth", 0):
        check.outcome.trace.checks.append(check)
        return
    checks = local.state.checks
    checks.append(check)
    if len(checks) > _MAX_PENDING_CHECKS and checks[_MAX_PENDING_CHECKS // 2].outcome.trace is None:
        verify(checks, _MAX_PENDING_CHECKS // 2)


def verify(checks: list[Check], count: int | None = None) -> None:
    """Raise for the first failed check among those that have run."""
    position = 0
    for check in checks[:count]:
        if check.outcome.trace is local.state.trace:
            position += 1
            continue
        del checks[position]
        if check.outcome.trace is None:
            failed, index = max(np.asarray(check.outcome.array).reshape(-1, 2).tolist())  # a row for each mapped slice
            if failed:
                checks.clear()  # the same mistake has usually been recorded many times
                raise check.failure(index)


def first_outside(indices: Any, low: Any, high: Any, ignore: Any) -> Any:
    flat = indices.ravel().astype(np.int64)
    outside = (flat < low) | (flat >= high)
    if ignore is not None:
        outside &= flat != ignore
    return jnp.stack([outside.any().astype(np.int64), flat[outside.argmax()]])
