"""Dynamic axes.

A network's Python sees plain numbers for shapes, so it is recorded at several sizes. The graphs must be equal but for
constants, and each constant that differs must be `scale * (a product of axes) + offset`. That is fitted from one
change per axis, checked where all axes change, and written as nodes that compute it from the inputs' shapes.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from onnx import GraphProto, ModelProto, numpy_helper

from msjax.export.network import ExportError
from msjax.export.onnx.operators import OnnxWriter, type_code

Sizes = dict[str, int]
Axes = Mapping[str, Mapping[int, str]]


def with_dynamic_axes(model_at: Callable[[Sizes], ModelProto], sizes: Sizes, axes: Axes) -> ModelProto:
    """One model for all sizes. `sizes` are the example's, by label; `axes` labels axes of inputs and outputs."""
    try:
        probes = _probes(sizes, lambda n, rank: (n + 1 + 2 * rank, n + 2 + 2 * rank, 2 * n + 5 + rank, 3 * n + 8))
        models = list(map(model_at, probes))
    except ExportError:
        raise
    except (ValueError, RuntimeError, TypeError, IndexError) as error:
        # The example may be as long as the network allows, as with a table of positions.
        probes = _probes(sizes, lambda n, _: (n - 2, n - 1, n // 2, n - 3) if n > 5 else (3, 4, 2, 5))
        try:
            models = list(map(model_at, probes))
        except (ValueError, RuntimeError, TypeError, IndexError):
            raise ExportError(
                f"The network fails at other sizes of {list(sizes)} (axes that must agree need one label): {error}"
            ) from error
    graph = models[0].graph
    inputs = {x.name for x in graph.input}
    sources = {label: (name, axis) for name in axes if name in inputs for axis, label in axes[name].items()}
    _Generalizer(probes, sources).merge([model.graph for model in models])
    for field in ("input", "output"):
        for versions in zip(*(getattr(model.graph, field) for model in models)):
            _label(versions, probes, axes.get(versions[0].name, {}))
    return models[0]


def _probes(sizes: Sizes, choose: Callable[[int, int], tuple[int, ...]]) -> list[Sizes]:
    """A base, the base with each axis one longer, and two more to check with."""
    chosen = {label: choose(size, rank) for rank, (label, size) in enumerate(sizes.items())}
    base, longer, *checks = ({label: own[index] for label, own in chosen.items()} for index in range(4))
    return [base, *(base | {label: longer[label]} for label in sizes), *checks]


def _label(versions: Sequence[Any], probes: list[Sizes], labels: Mapping[int, str]) -> None:
    shapes = [version.type.tensor_type.shape.dim for version in versions]
    given = {axis % len(shapes[0]): label for axis, label in labels.items()}
    for axis, dims in enumerate(zip(*shapes)):
        seen = [dim.dim_value for dim in dims]
        if len(set(seen)) > 1:
            alike = (label for label in probes[0] if seen == [probe[label] for probe in probes])
            dims[0].dim_param = given.get(axis) or next(alike, f"{versions[0].name}_{axis}")


class _Generalizer:
    def __init__(self, probes: list[Sizes], sources: Mapping[str, tuple[str, int]]) -> None:
        self.probes, self.sources = probes, sources

    def merge(self, graphs: Sequence[GraphProto]) -> None:
        """Rewrite the first of the graphs so that it stands for all."""
        writer = OnnxWriter()
        if len({len(graph.node) for graph in graphs}) > 1:
            raise self._refusal("the number of its operators")
        for nodes in zip(*(graph.node for graph in graphs)):
            first = nodes[0]
            if first.op_type == "Scan" and all(node.op_type == "Scan" for node in nodes):
                self.merge([next(a.g for a in node.attribute if a.name == "body") for node in nodes])
            elif any(node != first for node in nodes):
                if any(node.op_type != "Constant" for node in nodes):
                    raise self._refusal(f"its operator {first.op_type}")
                # Names need only differ from those made for other constants.
                writer.numbers = (f"{first.name}/{number}" for number in range(1 << 30))
                self._constant(writer, [numpy_helper.to_array(node.attribute[0].t) for node in nodes])
                writer.nodes[-1].output[0] = first.output[0]
                continue
            writer.nodes.append(type(first).FromString(first.SerializeToString()))
        del graphs[0].node[:]
        graphs[0].node.extend(writer.nodes)

    def _constant(self, writer: OnnxWriter, arrays: list[np.ndarray]) -> None:
        first = arrays[0]
        if len({array.shape for array in arrays}) == 1 and first.ndim <= 1 and first.size <= 64:
            values = self._vector(writer, [array.ravel().tolist() for array in arrays])
            values = writer.node("Reshape", values, np.array(first.shape, np.int64))
        else:
            shape = self._vector(writer, [array.shape for array in arrays])
            if all(array.size and (array == first.flat[0]).all() for array in arrays):
                values = writer.node("Expand", np.asarray(first.flat[0]), shape)
            elif all(np.array_equal(array.ravel(), np.arange(array.size)) for array in arrays):
                count = writer.node("ReduceProd", shape, keepdims=0)
                values = writer.node("Range", np.array(0, np.int64), count, np.array(1, np.int64))
                values = writer.node("Reshape", values, shape)
            else:
                raise self._refusal(f"a constant of shape {first.shape}")
        writer.node("Cast", values, to=type_code(first.dtype))

    def _vector(self, writer: OnnxWriter, versions: Sequence[Sequence[Any]]) -> str:
        return writer.node("Concat", *(self._number(writer, seen) for seen in zip(*versions)), axis=0)

    def _number(self, writer: OnnxWriter, seen: Sequence[Any]) -> Any:
        """A vector of one int64, which is `seen[i]` at probe `i`."""
        if not all(float(number).is_integer() for number in seen):
            raise self._refusal(f"the constant {seen[0]}")
        seen = list(map(int, seen))
        if len(set(seen)) == 1:
            return np.array(seen[:1], np.int64)
        labels = [label for label, changed in zip(self.probes[0], seen[1:]) if changed != seen[0]]
        products = [math.prod(probe[label] for label in labels) for probe in self.probes]
        scales = {Fraction(y - seen[0], x - products[0]) for x, y in zip(products, seen) if x != products[0]}
        scale = int(next(iter(scales), 0))
        offset = seen[0] - scale * products[0]
        if [scale * product + offset for product in products] != seen:
            raise self._refusal(f"the size {seen[0]}")
        total: Any = np.array([scale], np.int64)
        for name, axis in map(self.sources.__getitem__, labels):
            total = writer.node("Mul", total, writer.node("Shape", name, start=axis, end=axis + 1))
        return writer.node("Add", total, np.array([offset], np.int64))

    def _refusal(self, what: str) -> ExportError:
        return ExportError(
            f"The axes {list(self.probes[0])} cannot be dynamic: in this network, {what} depends on their sizes "
            "in a way that cannot be written. Export it for fixed sizes."
        )
