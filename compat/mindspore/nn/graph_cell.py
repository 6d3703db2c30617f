"""A loaded MindIR graph as a Cell."""

import abc
from collections.abc import Sequence
from typing import Any

from mindspore._checks import check_type
from mindspore._ops.base import as_tensor, stop_gradient
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell

__all__ = ["GraphCell"]


class LoadedGraph(abc.ABC):
    """What `mindspore.load` returns. Its implementation needs every operator, so it lies in a later layer."""

    graph: Any
    """The `msjax.export.mindir.Graph` that was read."""
    statistics: set[str]
    """The parameters that are running means and variances, which no gradient should change."""

    @abc.abstractmethod
    def __call__(self, parameters: dict[str, Any], inputs: Sequence[Any]) -> Any: ...


class GraphCell(Cell):
    """Runs what `mindspore.load` returned. Its parameters have their exported names, and can be trained.

    `params_init` gives other values for some of them. The graph keeps the mode in which it was exported.
    """

    def __init__(self, graph: Any, params_init: dict[str, Tensor] | None = None, obf_random_seed: None = None) -> None:
        super().__init__()
        if obf_random_seed is not None:
            raise NotImplementedError("For 'GraphCell', obfuscated graphs are not supported.")
        if not isinstance(graph, LoadedGraph):
            raise TypeError(f"For 'GraphCell', 'graph' must come from mindspore.load, but got {type(graph).__name__}.")
        self.graph = graph
        given = check_type("GraphCell", "params_init", {} if params_init is None else params_init, dict)
        self._names = {key: key.partition(":")[2] or key for key in graph.graph.parameters}
        for key, name in self._names.items():
            value = as_tensor(graph.graph.parameters[key])
            if name in given:
                new = check_type("GraphCell", f"params_init[{name!r}]", given[name], Tensor)
                if (new.shape, new.dtype) != (value.shape, value.dtype):
                    raise ValueError(
                        f"For 'GraphCell', '{name}' must be {value.dtype} of shape {value.shape}, "
                        f"but 'params_init' has {new.dtype} of shape {new.shape}."
                    )
                value = stop_gradient(new)
            trained = value.dtype.is_floating_point and key not in graph.statistics
            self._params[name] = Parameter(value, name=name, requires_grad=trained)

    def construct(self, *inputs: Any) -> Any:
        declared = self.graph.graph.inputs.values()
        if len(inputs) != len(declared):
            raise TypeError(f"For 'GraphCell', the graph takes {len(declared)} inputs, but got {len(inputs)}.")
        return self.graph({key: self._params[name] for key, name in self._names.items()}, inputs)
