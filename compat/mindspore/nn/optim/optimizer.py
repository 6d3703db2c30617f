"""The base class of `nn`'s optimizers, with the attributes and helpers that hand-written subclasses use."""

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from mindspore import context
from mindspore._api import is_1x
from mindspore._checks import check_bool, check_choice, check_number, check_type
from mindspore._engine import finish_setup
from mindspore._ops.base import dispatch, write
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.containers import CellList
from mindspore.nn.optim.groups import Member, StoredRate, as_list, make_decay, make_rate, read_groups
from mindspore.ops import AssignAdd, HyperMap, Map
from msjax.optim import stepping

Gradients = Sequence[Tensor]


def float32(value: Any) -> Tensor:
    """A hyperparameter as a Float32 tensor."""
    return Tensor(np.array(value, np.float32))


def opt_init_args_register(fn: Callable[..., None]) -> Callable[..., None]:
    """Decorate an optimizer's `__init__` to keep its arguments in `init_params`, `init_learning_rate`, `init_args`."""

    @functools.wraps(fn)
    def init(self: "Optimizer", *args: Any, **kwargs: Any) -> None:
        bound = inspect.signature(fn).bind(self, *args, **kwargs)
        bound.apply_defaults()
        fn(self, *args, **kwargs)
        _, *given = bound.arguments.items()
        self.init_args = {name: value for name, value in given if name not in ("params", "learning_rate", "optimizer")}
        self.init_params = {"params": bound.arguments.get("params")}
        rate = bound.arguments.get("learning_rate")
        self.init_learning_rate = (
            rate.tolist() if isinstance(rate, Tensor) else None if isinstance(rate, Cell) else rate
        )

    return init


class Optimizer(Cell):
    """Holds the parameters with their learning rates and weight decays; a subclass's `construct` updates them.

    `parameters` are Parameters, or dicts with the keys `params`, `lr`, `weight_decay`, `grad_centralization` and
    `order_params`. Without groups, weight decay skips parameters with `gamma` or `beta` in their names.
    """

    def __init__(
        self, learning_rate: Any, parameters: Iterable[Any], weight_decay: float | Cell = 0.0, loss_scale: float = 1.0
    ) -> None:
        super().__init__(auto_prefix=False)
        owner = type(self).__name__
        given = as_list(owner, "parameters", parameters)
        self.is_group = isinstance(given[0], dict)
        for entry in given:
            check_type(owner, "parameters", entry, (dict,) if self.is_group else (Parameter,))
        self.loss_scale = float(check_number(owner, "loss_scale", loss_scale, 0, open_low=True))
        self.reciprocal_scale = float32(1 / self.loss_scale)
        self.need_scale = self.loss_scale != 1
        self.is_group_lr = self.is_group and any("lr" in group for group in given)
        self.is_group_params_ordered = self.is_group and any("order_params" in group for group in given)

        rate, decay = make_rate(owner, learning_rate, "learning_rate"), make_decay(owner, weight_decay, self.loss_scale)
        if self.is_group:
            members = read_groups(owner, given, rate, decay, self.loss_scale)
        else:
            members = [Member(parameter, rate, decay, False) for parameter in given]
        self.dynamic_lr = any(isinstance(member.rate, Cell) for member in members)
        self.dynamic_weight_decay = any(isinstance(member.decay, Cell) for member in members)
        step = Tensor(np.zeros(1, np.int32))
        # Version 1 saves no step count at a fixed rate.
        unsaved = is_1x() and not self._is_dynamic_lr_or_weight_decay() and not self._rule_uses_step
        self.global_step = step if unsaved else Parameter(step, name="global_step")
        self._keep_rates([member.rate for member in members])
        self.parameters = self._parameters = ParameterTuple([member.parameter for member in members])
        self._keep_decays(members)
        self.grad_centralization_flags = tuple(member.centralized for member in members)
        self.grad_centralization = any(self.grad_centralization_flags)

        self.param_length = len(members)
        self.optim_filter = (True,) * self.param_length
        self.ps_parameters = self.cache_enable = (False,) * self.param_length
        self.use_parallel = False
        self.global_step_increase_tensor = Tensor(np.ones(1, np.int32))
        self.assignadd = AssignAdd()
        self.map_, self.map_reverse = Map(), Map(None, True)
        self.hyper_map, self.hyper_map_reverse = HyperMap(), HyperMap(None, True)
        self._target, self._unique = context.get_context("device_target"), True
        finish_setup()

    _rule_uses_step = False

    def _keep_rates(self, rates: list[Any]) -> None:
        if not self.is_group_lr:
            self.learning_rate = rates[0]
        elif self.dynamic_lr:
            cells = {id(rate): rate if isinstance(rate, Cell) else StoredRate(rate) for rate in rates}
            self.learning_rate = CellList([cells[id(rate)] for rate in rates], auto_prefix=False)
        else:
            self.learning_rate = ParameterTuple(rates)

    def _keep_decays(self, members: list[Member]) -> None:
        decays = [member.decay for member in members]
        held = {id(decay): decay if isinstance(decay, Cell) else float32(decay) for decay in decays}
        active = tuple(isinstance(decay, Cell) or decay > 0 for decay in decays)
        self.exec_weight_decay = any(active)
        self.weight_decay: Any = held[id(decays[0])]
        self.dynamic_decay_flags: Any = self.dynamic_weight_decay
        self.decay_flags = tuple("beta" not in p.name and "gamma" not in p.name for p in self._parameters)
        if self.is_group:
            self.weight_decay = tuple(held[id(decay)] for decay in decays)
            self.dynamic_decay_flags = tuple(isinstance(decay, Cell) for decay in decays)
            self.decay_flags = active

    @property
    def group_params(self) -> list[Parameter]:
        return list(self._parameters)

    @property
    def group_lr(self) -> list[Any]:
        return list(
            stepping.each(list(self.learning_rate) if self.is_group_lr else self.learning_rate, self.param_length)
        )

    @property
    def group_weight_decay(self) -> list[Any]:
        decays = stepping.each(self.weight_decay, self.param_length)
        return [decay if isinstance(decay, Cell) else float(decay) for decay in decays]

    @property
    def target(self) -> str:
        """Where MindSpore would run sparse updates; it does not change results."""
        return self._target

    @target.setter
    def target(self, value: str) -> None:
        self._set_base_target(value)

    def _set_base_target(self, value: str) -> None:
        check_type(type(self).__name__, "target", value, (str,))
        self._target = check_choice(type(self).__name__, "target", value, ("CPU", "Ascend", "GPU"))

    @property
    def unique(self) -> bool:
        """Whether MindSpore would merge repeated sparse indices first; gradients here are dense."""
        return self._unique

    @unique.setter
    def unique(self, value: bool) -> None:
        self._unique = check_bool(type(self).__name__, "unique", value)

    def _is_dynamic_lr_or_weight_decay(self) -> bool:
        return self.dynamic_lr or self.dynamic_weight_decay

    def _at_this_step(self, schedules: Iterable[Any], value: Callable[[Any, Tensor], Tensor]) -> tuple[Tensor, ...]:
        """One value per parameter, running each shared schedule once."""
        schedules, step = list(schedules), self.global_step
        distinct = {id(schedule): schedule for schedule in schedules}
        values = {key: value(one, step) if isinstance(one, Cell) else one for key, one in distinct.items()}
        return tuple(values[id(schedule)] for schedule in schedules)

    def get_lr(self) -> Any:
        """The rate for this step, or one per parameter if `is_group_lr`. In version 1 this also counts the step."""
        if not self.dynamic_lr:
            rates = self.learning_rate
        elif self.is_group_lr:
            rates = self._at_this_step(self.learning_rate, scalar_at)
        else:
            rates = scalar_at(self.learning_rate, self.global_step)
        if is_1x() and self._is_dynamic_lr_or_weight_decay():
            write(self.global_step, self.global_step + 1)
        return rates

    def get_weight_decay(self) -> Any:
        """The weight decay for this step, times the loss scale; one per parameter if `is_group`."""
        if not self.dynamic_weight_decay:
            return self.weight_decay
        if self.is_group:
            return self._at_this_step(self.weight_decay, scalar_at)
        return scalar_at(self.weight_decay, self.global_step)

    def get_lr_parameter(self, param: Parameter | list[Parameter]) -> Any:
        """The Parameter or schedule that gives the rate of `param`, or a list of them."""
        check_type(type(self).__name__, "param", param, (Parameter, list))
        if isinstance(param, list):
            return [self.get_lr_parameter(one) for one in param]
        for candidate, rate in zip(self._parameters, self.group_lr):
            if candidate is param:
                return rate.learning_rate if isinstance(rate, StoredRate) else rate
        raise ValueError(f"For 'get_lr_parameter', {param} is not among the optimizer's parameters.")

    def decay_weight(self, gradients: Gradients) -> Gradients:
        """Add the weight decay to the gradients."""
        if not self.exec_weight_decay:
            return gradients
        operands = tuple(gradients), tuple(self._parameters), self.get_weight_decay()
        return dispatch(stepping.add_decay, *operands, where=tuple(self.decay_flags))

    def gradients_centralization(self, gradients: Gradients) -> Gradients:
        """Centre the gradients of the groups that ask for it."""
        if not self.grad_centralization:
            return gradients
        return dispatch(stepping.centralize, tuple(gradients), where=self.grad_centralization_flags)

    def scale_grad(self, gradients: Gradients) -> Gradients:
        """Divide the gradients by the loss scale."""
        return dispatch(stepping.scale_all, tuple(gradients), self.reciprocal_scale) if self.need_scale else gradients

    def flatten_gradients(self, gradients: Gradients) -> Gradients:
        """The gradients as they are: parameters are never packed into one buffer."""
        return gradients

    def _grad_sparse_indices_deduplicate(self, gradients: Gradients) -> Gradients:
        return gradients

    def construct(self, *hyper_params: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define construct(self, gradients).")


def scalar_at(schedule: Cell, step: Tensor) -> Tensor:
    """A schedule's value at `step`, as a scalar tensor."""
    value = schedule(step)
    return value.reshape(()) if isinstance(value, Tensor) else float32(value)
