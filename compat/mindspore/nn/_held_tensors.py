"""The tensors that a network holds: naming them, and running it on others in their place."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell


def tensors_of(network: Cell) -> dict[str, Tensor]:
    """A network's state by the names that a checkpoint uses. A repeated name gives way to the attribute path."""
    tensors: dict[str, Tensor] = {}
    for path, parameter in network.parameters_and_names():
        tensors[path if parameter.name in tensors else parameter.name] = parameter
    known = set(map(id, tensors.values()))
    buffers = {path: value for path, value in network.state_dict().items() if not isinstance(value, Parameter)}
    return tensors | {
        path: value for path, value in buffers.items() if isinstance(value, Tensor) and id(value) not in known
    }


@contextlib.contextmanager
def holding(members: Sequence[Any], stand_ins: Iterable[Any]) -> Iterator[None]:
    """Give each member the value of its stand-in, and its own back afterwards."""
    before = [(member._value, member._source) for member in members]
    for member, stand_in in zip(members, stand_ins):
        member._value, member._source = stand_in._value, None  # a write must not reach memory that it shares
    try:
        yield
    finally:
        for member, held in zip(members, before):
            member._value, member._source = held
