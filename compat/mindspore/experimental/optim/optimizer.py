"""The base classes of optimizers whose settings live in `param_groups`."""

import collections
from collections.abc import Iterable
from typing import Any, ClassVar

from mindspore._checks import check_number, check_type
from mindspore._engine import alias, end_step, no_grad
from mindspore._ops.base import dispatch, write_all
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.optim.fused import SkippableUpdate, check_gradients
from mindspore.nn.optim.groups import as_list
from mindspore.nn.optim.optimizer import Gradients, float32
from mindspore.ops import HyperMap, Map
from msjax.optim import stepping
from msjax.optim.rules import Rule

Fills = tuple[tuple[str, float], ...]


class Optimizer(Cell):
    """Holds `param_groups`: dicts of `params` and settings, which may be changed between steps."""

    def __init__(self, params: Iterable[Any], defaults: dict[str, Any]) -> None:
        super().__init__(auto_prefix=False)
        given = as_list(type(self).__name__, "params", params)
        self.defaults = defaults
        self.state: dict[Any, dict[str, Any]] = collections.defaultdict(dict)
        self.param_groups: list[dict[str, Any]] = []
        self.lrs: list[Parameter] = []
        self.group_start_id = [0]
        self.parameters = ParameterTuple([])
        self.map_, self.hyper_map = Map(), HyperMap()
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Add parameters; the settings that the dict lacks come from `defaults`."""
        owner, members = type(self).__name__, check_type("add_param_group", "param_group", param_group, dict)["params"]
        if isinstance(members, set):
            raise TypeError(f"For '{owner}', the parameters need an order, so they cannot be a set.")
        members = ParameterTuple([members] if isinstance(members, Parameter) else members)
        if not set(map(id, members)).isdisjoint(map(id, self.parameters)):
            raise ValueError(f"For '{owner}', a parameter is in more than one group.")
        param_group.update(self.defaults | param_group, params=list(members))
        rate = param_group.get("lr")
        rate = check_number(owner, "lr", float(rate) if isinstance(rate, Tensor) else rate, 0)
        param_group["lr"] = Parameter(float32(rate), name=f"learning_rate_group_{len(self.param_groups)}")
        param_group["weight_decay"] = float(check_number(owner, "weight_decay", param_group.get("weight_decay", 0), 0))
        self.parameters = ParameterTuple(self.parameters + members)
        self.lrs.append(param_group["lr"])
        self.param_groups.append(param_group)
        self.group_start_id.append(len(self.parameters))

    def _decay_weight(self, weight_decay: float, params: Iterable[Parameter], gradients: Gradients) -> Gradients:
        if not weight_decay:
            return gradients
        return dispatch(
            stepping.add_decay, tuple(gradients), tuple(params), weight_decay, where=(True,) * len(gradients)
        )

    def construct(self, *hyper_params: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define construct(self, gradients).")

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__} ("]
        for number, group in enumerate(self.param_groups):
            shown = group | {"lr": str(Tensor(group["lr"]))}
            lines += [
                f"Parameter Group {number}",
                *(f"    {key}: {shown[key]}" for key in sorted(shown) if key != "params"),
            ]
        return "\n".join([*lines, ")"])


class GroupedRule(SkippableUpdate, Optimizer):
    """The base of the built-in optimizers: a rule, run for each group in one dispatch."""

    _rule: ClassVar[Rule]
    _fills: Fills  # each parameter's state, in the rule's order, with initial values
    _scalar_slots: ClassVar[tuple[str, ...]] = ()
    _counter: ClassVar[tuple[str, Any]] = "step_t", 0  # the step count's name and initial value

    def __init__(self, params: Iterable[Any], **defaults: Any) -> None:
        super().__init__(params, defaults)
        name, start = self._counter
        counter = Parameter(float32(start) if isinstance(start, list) else start, name=name)
        # Only a rule that needs the count saves it.
        needed = stepping.arguments_of(type(self)._rule) & {"step", "beta1_power"}
        setattr(self, name, counter if needed else counter.value())
        self._first_step = start[0] if isinstance(start, list) else start

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        self._check(self.defaults | check_type("add_param_group", "param_group", param_group, dict))
        super().add_param_group(param_group)
        members = ParameterTuple(param_group["params"])
        for name, fill in self._fills:
            if name in self._scalar_slots:
                added = tuple(Parameter(float32(fill), name=f"{name}_{member.name}") for member in members)
            else:
                added = members.clone(name, init=float(fill))
            setattr(self, name, ParameterTuple(getattr(self, name, ()) + added))

    def _check(self, group: dict[str, Any]) -> None:
        """Refuse settings that are out of range."""
        for key in group.keys() & {"eps", "momentum", "alpha", "lr_decay", "momentum_decay", "dampening", "lambd"}:
            check_number(type(self).__name__, key, group[key], 0)
        for beta in group.get("betas", ()):
            check_number(type(self).__name__, "betas", beta, 0, 1, open_high=True)

    def _settings(self, group: dict[str, Any]) -> dict[str, Any]:
        """The rule's arguments for a group: numbers, and bools as flags."""
        raise NotImplementedError

    def _slots(self, group: dict[str, Any]) -> Iterable[str]:
        return [name for name, _ in self._fills]

    def _step(self, gradients: Gradients, skip: Tensor | None) -> None:
        gradients, counter = check_gradients(self, gradients), getattr(self, self._counter[0])
        before = alias(counter)
        with no_grad():
            for group, start, end in zip(self.param_groups, self.group_start_id, self.group_start_id[1:]):
                tensors = [x for name in ("parameters", *self._slots(group)) for x in getattr(self, name)[start:end]]
                settings = self._settings(group)
                numbers = {name: value for name, value in settings.items() if not isinstance(value, bool)}
                moved = dispatch(
                    stepping.update_all, (before, *tensors), gradients[start:end], group["lr"],
                    group["weight_decay"] or None, list(numbers.values()), None, skip, rule=type(self)._rule,
                    names=tuple(numbers), flags=tuple(item for item in settings.items() if item[0] not in numbers),
                    first_step=self._first_step, decayed=(True,) * (end - start), maximize=group.get("maximize", False),
                )  # fmt: skip
                write_all((counter, *tensors), moved)
        end_step()
