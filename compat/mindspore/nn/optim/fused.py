"""Optimizers whose whole step is one dispatch of a rule from `msjax.optim.rules`."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from mindspore._engine import end_step, no_grad
from mindspore._ops.base import Tensor, dispatch, write_all
from mindspore._ops.sharding import shard_optimizer_state
from mindspore.nn.cell import Cell
from mindspore.nn.optim.groups import StoredRate
from mindspore.nn.optim.optimizer import Gradients, Optimizer, scalar_at
from msjax.optim.rules import Rule
from msjax.optim.stepping import arguments_of, update_all

_HELPERS = ("get_lr", "get_weight_decay", "decay_weight", "gradients_centralization", "scale_grad")


class SkippableUpdate(Cell):
    """An optimizer that can leave out a step by a condition on the device."""

    def _step(self, gradients: Gradients, skip: Tensor | None) -> None:
        raise NotImplementedError

    def note_unscaled(self, scale: Tensor) -> None:
        """The next gradients were divided by `scale` after the backward pass, which matters to one that watched it."""

    def construct(self, gradients: Gradients) -> bool:
        self._step(gradients, None)
        return True


def step_unless(optimizer: Any, gradients: Gradients, skip: Any) -> None:
    """Run an optimizer unless `skip` holds. Only one with a `construct` of its own makes the host wait for `skip`."""
    if isinstance(skip, Tensor) and type(optimizer).construct is SkippableUpdate.construct:
        optimizer._step(gradients, skip)
    elif not skip:
        optimizer(gradients)


def check_gradients(optimizer: Any, gradients: Any) -> tuple[Tensor, ...]:
    """The gradients as a tuple, one per parameter."""
    owner, count = type(optimizer).__name__, len(optimizer.parameters)
    if not isinstance(gradients, (tuple, list)):
        raise TypeError(f"For '{owner}', the gradients must be a tuple of Tensors, but got {type(gradients).__name__}.")
    if len(gradients) != count:
        raise ValueError(f"For '{owner}', got {len(gradients)} gradients for {count} parameters.")
    return tuple(gradients)


def _rate_operand(schedule: Cell, step: Tensor) -> Tensor:
    return schedule.operand(step) if type(schedule) is StoredRate else scalar_at(schedule, step)


def rate_operands(optimizer: Optimizer) -> Any:
    """Like `get_lr`, but a table is left for the kernel to look up."""
    rates = optimizer.learning_rate
    if optimizer.is_group_lr:
        return optimizer._at_this_step(rates, _rate_operand) if optimizer.dynamic_lr else tuple(rates)
    return _rate_operand(rates, optimizer.global_step) if optimizer.dynamic_lr else rates


@dataclasses.dataclass(frozen=True)
class _Plan:
    """The parts of a step that never change."""

    state: tuple[Tensor, ...]
    attributes: tuple[str, ...]
    options: dict[str, Any]
    decoupled: bool
    helpers_overridden: bool


class RuleOptimizer(SkippableUpdate, Optimizer):
    """The base of the built-in optimizers, each of which names its rule with `_use`."""

    _takes_sparse = False  # MindSpore has a form of it for sparse gradients, which decays only their rows
    _lazy = False  # that form leaves the other rows and their state alone

    def _use(
        self, rule: Rule, slots: Sequence[Sequence[Tensor]], hyper: dict[str, str], powers: Sequence[Tensor] = (),
        **flags: bool,
    ) -> None:  # fmt: skip
        """`hyper` maps the rule's arguments to attributes, which are read at every step."""
        self._plan = _Plan(
            state=(*powers, *self._parameters, *(tensor for slot in slots for tensor in slot)),
            attributes=tuple(hyper.values()),
            options={"rule": rule, "names": tuple(hyper), "flags": tuple(flags.items()), "powers": len(powers)},
            decoupled="weight_decay" in arguments_of(rule),
            helpers_overridden=any(getattr(type(self), name) is not getattr(Optimizer, name) for name in _HELPERS),
        )

    def _step(self, gradients: Gradients, skip: Tensor | None) -> None:
        plan, counter = self._plan, self.global_step
        gradients = check_gradients(self, gradients)
        shard_optimizer_state(plan.state)
        decays = self.get_weight_decay() if self.exec_weight_decay else None
        scale = self.reciprocal_scale if self.need_scale else None
        centralized = self.grad_centralization_flags if self.grad_centralization else ()
        with no_grad():
            if plan.helpers_overridden:
                if not plan.decoupled:
                    gradients, decays = self.decay_weight(gradients), None
                gradients = tuple(self.scale_grad(self.gradients_centralization(gradients)))
                scale, centralized = None, ()
                counter = counter + 0  # version 1's get_lr advances the original
                rates = self.get_lr()
            else:
                rates = rate_operands(self)
            values = [getattr(self, attribute) for attribute in plan.attributes]
            options = plan.options
            if self._takes_sparse and any(sparse := tuple(p.has_sparse_gradient for p in self._parameters)):
                options = {**options, "sparse": sparse, "lazy": self._lazy}
            moved = dispatch(
                update_all, (counter, *plan.state), gradients, rates, decays, values, scale, skip,
                decayed=() if decays is None else tuple(self.decay_flags), centralized=centralized, **options,
            )  # fmt: skip
            write_all((self.global_step, *plan.state), moved)
        end_step()
