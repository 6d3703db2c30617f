"""Cutting tensors over the devices of one process, in the semi-automatic and automatic parallel modes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax

from mindspore._checks import check_choice, check_int
from mindspore._engine import backend, current, intercept
from mindspore._engine.values import Value
from mindspore._ops.base import Tensor, dispatch
from mindspore._parallel_context import (
    ParallelMode,
    get_auto_parallel_context,
    is_automatic,
    requested_device_count,
    set_auto_parallel_context,
)
from msjax.distributed import sharding

_KB = 1024


class Layout:
    """The devices as a grid with named axes. Called with a name or "None" for each tensor axis, it gives a cut."""

    def __init__(self, device_matrix: tuple[int, ...], alias_name: tuple[str, ...], rank_list: Any = None) -> None:
        if len(device_matrix) != len(alias_name) or len(set(alias_name) - {"None"}) != len(alias_name):
            raise ValueError(
                f"For 'Layout', each axis of {device_matrix} needs a name of its own, but got {alias_name}."
            )
        if rank_list is not None and list(rank_list) != list(range(len(rank_list))):
            raise ValueError("For 'Layout', only the default 'rank_list' is supported.")
        self.device_matrix = tuple(check_int("Layout", "device_matrix", size, 1) for size in device_matrix)
        self.alias_name = tuple(alias_name)
        self.tensor_map: tuple[tuple[int, ...], ...] | None = None

    def __call__(self, *tensor_map: str | tuple[str, ...]) -> Layout:
        names = [[name for name in ((cut,) if isinstance(cut, str) else cut) if name != "None"] for cut in tensor_map]
        used = [check_choice("Layout", "each name", name, self.alias_name) for cut in names for name in cut]
        if len(set(used)) < len(used):
            raise ValueError(f"For 'Layout', an axis of the devices can cut a tensor only once, but got {tensor_map}.")
        chosen = Layout(self.device_matrix, self.alias_name)
        chosen.tensor_map = tuple(tuple(map(self.alias_name.index, cut)) for cut in names)
        return chosen

    def to_dict(self) -> dict[str, Any]:
        """MindSpore's form, in which device axes count from the end and -1 is no cut."""
        cuts = [tuple(len(self.alias_name) - 1 - axis for axis in cut) or (-1,) for cut in self.tensor_map or ()]
        tensor_map = tuple(cut[0] if len(cut) == 1 else cut for cut in cuts)
        return {"device_matrix": self.device_matrix, "tensor_map": tensor_map, "alias_name": self.alias_name}


def mesh() -> Any:
    """The mesh that cuts apply to, or None where each process has one device or the mode takes no cuts."""
    if not is_automatic():
        return None
    devices = backend.device().client.local_devices()[: requested_device_count()]
    return sharding.factor_mesh(tuple(devices)) if len(devices) > 1 else None


def shard_all(values: Sequence[Any], strategies: Sequence[Any] | None) -> list[Any]:
    """`values`, with each tensor among them cut by the next strategy: piece counts by axis, a `Layout`, or None."""
    devices = mesh() if strategies else None
    if devices is None:
        return list(values)
    remaining = enumerate(strategies or ())

    def visit(value: Any) -> Any:
        if isinstance(value, (tuple, list)) and value and isinstance(value[0], Tensor):
            return type(value)(map(visit, value))
        if not isinstance(value, Tensor):
            return value
        position, strategy = next(remaining, (0, None))
        return value if strategy is None else _place(value, _sharding(devices, value, strategy, position == 0))

    return [visit(value) for value in values]


def _sharding(devices: Any, x: Tensor, strategy: Any, first: bool) -> Any:
    if isinstance(strategy, Layout):
        found = sharding.from_layout(devices, strategy.device_matrix, strategy.tensor_map or ())
    else:
        found = sharding.from_strategy(devices, tuple(strategy), first)
    try:
        if len(found.spec) == x.ndim and found.shard_shape(x.shape) is not None:
            return found
    except ValueError:
        pass
    shown = strategy.to_dict() if isinstance(strategy, Layout) else strategy
    raise ValueError(f"The strategy {shown} does not cut a tensor of shape {x.shape} into equal pieces.")


def _place(x: Tensor, where: Any) -> Tensor:
    value = current(x)
    # A parameter moves for good, so that each device keeps only its share between steps.
    if x._keeps_node and value.trace is None and not _is_placed(value.array, where):
        with jax.enable_x64(True):
            x._value = Value(value.type, jax.device_put(value.array, where, may_alias=False))
    with intercept(None):
        return dispatch(sharding.constrain, x, sharding=where)


def _is_placed(array: Any, where: Any) -> bool:
    return isinstance(array, jax.Array) and array.sharding.is_equivalent_to(where, array.ndim)


def sharding_steps(owner: Any, in_strategy: Any, out_strategy: Any, parameter_plan: Any) -> tuple[Any, Any]:
    """Functions that cut the arguments of a cell or function (and its planned parameters), and its result."""
    if get_auto_parallel_context("parallel_mode") == ParallelMode.STAND_ALONE:
        set_auto_parallel_context(parallel_mode=ParallelMode.AUTO_PARALLEL)
    plan = dict(parameter_plan or {})
    known = {f"self.{path}": p for path, p in owner.parameters_and_names()} | owner.parameters_dict() if plan else {}
    parameters = [known[check_choice("shard", "each key of 'parameter_plan'", name, known)] for name in plan]

    def before(args: Sequence[Any]) -> tuple[Any, ...]:
        shard_all(parameters, list(plan.values()))
        return tuple(shard_all(args, in_strategy))

    return before, lambda result: shard_all([result], out_strategy)[0]


def shard_batch(inputs: Sequence[Any]) -> Sequence[Any]:
    """A step's inputs, cut as `dataset_strategy` says: by default along the first axis, where that divides."""
    devices = mesh()
    if devices is None:
        return inputs
    strategy = get_auto_parallel_context("dataset_strategy")
    if strategy == "full_batch" or get_auto_parallel_context("full_batch"):
        return inputs
    if isinstance(strategy, str):
        strategy = [_by_rows(x, devices.size) for x in inputs if isinstance(x, Tensor)]
    return shard_all(inputs, strategy)


def shard_optimizer_state(state: Sequence[Any]) -> None:
    """Under `enable_parallel_optimizer`, cut the large tensors that are still whole on every device."""
    devices = mesh()
    if devices is None or not get_auto_parallel_context("enable_parallel_optimizer"):
        return
    smallest = _KB * get_auto_parallel_context("parallel_optimizer_config").get("parallel_optimizer_threshold", 64)
    for parameter in state:
        array = current(parameter).array
        whole = not isinstance(array, jax.Array) or array.is_fully_replicated
        if whole and getattr(parameter, "parallel_optimizer", False) and parameter.nbytes >= smallest:
            shard_all([parameter], [_by_rows(parameter, devices.size)])


def _by_rows(x: Tensor, count: int) -> tuple[int, ...] | None:
    return (count, *[1] * (x.ndim - 1)) if x.ndim and x.shape[0] % count == 0 else None
