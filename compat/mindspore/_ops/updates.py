"""One update rule on one parameter, in place."""

from collections.abc import Sequence
from typing import Any

from mindspore._checks import check_tensor
from mindspore._engine import alias, no_grad
from mindspore._ops.base import Tensor, check_indices, dispatch, write_all
from msjax.optim import stepping
from msjax.optim.rules import Rule

__all__: list[str] = []


def apply_rule(
    rule: Rule, state: Sequence[Tensor], grad: Tensor, rows: Tensor | None = None, *, lazy: bool = True, **settings: Any
) -> tuple[Tensor, ...]:
    """Update `state`, a weight and then its slots, and give the new values. With `rows`, `grad` has only those rows."""
    for tensor in (*state, grad):
        check_tensor(rule.__name__, "each state and gradient", tensor)
    numbers = {name: value for name, value in settings.items() if not isinstance(value, bool)}
    flags = tuple(item for item in settings.items() if item[0] not in numbers)
    operands = state[0], grad, state[1:], list(numbers.values())
    with no_grad():
        if rows is None:
            moved = dispatch(stepping.update_one, *operands, rule=rule, names=tuple(numbers), flags=flags)
        else:
            check_indices(rule.__name__, rows, 0, state[0].shape[0])
            moved = dispatch(
                stepping.update_rows, *operands, rows, rule=rule, names=tuple(numbers), flags=flags, lazy=lazy
            )
        write_all(state, moved)
    return tuple(map(alias, state))
