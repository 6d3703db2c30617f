"""Operator classes that make tensors."""

from collections.abc import Sequence

from mindspore import _dtype as mstype
from mindspore._ops.arguments import DType, Operand
from mindspore._ops.array import creation
from mindspore._ops.base import Tensor
from mindspore.ops.primitive import Primitive

__all__ = [
    "Zeros", "Ones", "Fill", "Fills", "FillV2", "ZerosLike", "OnesLike", "Eps", "Eye", "LinSpace", "ScalarToTensor",
    "ScalarToArray", "TupleToArray", "Identity", "IdentityN", "Range", "LogSpace", "OneHot", "Meshgrid", "TrilIndices",
    "TriuIndices",
]  # fmt: skip


class Zeros(Primitive):
    """See `zeros`."""

    __call__ = staticmethod(creation.zeros)


class Ones(Primitive):
    """See `ones`."""

    __call__ = staticmethod(creation.ones)


class Fill(Primitive):
    """See `fill`."""

    __call__ = staticmethod(creation.fill)


class Fills(Primitive):
    """See `fills`."""

    __call__ = staticmethod(creation.fills)


class FillV2(Primitive):
    """See `full`."""

    __call__ = staticmethod(creation.full)


class ZerosLike(Primitive):
    """See `zeros_like`."""

    __call__ = staticmethod(creation.zeros_like)


class OnesLike(Primitive):
    """See `ones_like`."""

    __call__ = staticmethod(creation.ones_like)


class Eps(Primitive):
    """See `eps`."""

    __call__ = staticmethod(creation.eps)


class Eye(Primitive):
    """See `eye`."""

    __call__ = staticmethod(creation.eye)


class LinSpace(Primitive):
    """See `linspace`."""

    __call__ = staticmethod(creation.linspace)


class ScalarToTensor(Primitive):
    """See `scalar_to_tensor`."""

    __call__ = staticmethod(creation.scalar_to_tensor)


class ScalarToArray(Primitive):
    """See `scalar_to_array`."""

    __call__ = staticmethod(creation.scalar_to_array)


class TupleToArray(Primitive):
    """See `tuple_to_array`."""

    __call__ = staticmethod(creation.tuple_to_array)


class Identity(Primitive):
    """See `deepcopy`."""

    __call__ = staticmethod(creation.deepcopy)


class IdentityN(Primitive):
    """A copy of each tensor."""

    def __call__(self, x: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple(map(creation.deepcopy, x))


class Range(Primitive):
    """See `range`."""

    def __init__(self, maxlen: int = 1000000) -> None:
        super().__init__()
        self.maxlen = maxlen

    def __call__(self, start: Operand, end: Operand, step: Operand) -> Tensor:
        return creation.range(start, end, step, self.maxlen)


class LogSpace(Primitive):
    """See `logspace`."""

    def __init__(self, steps: int = 10, base: int = 10, dtype: DType = mstype.float32) -> None:
        super().__init__()
        self.steps, self.base, self.dtype = steps, base, dtype

    def __call__(self, start: Tensor, end: Tensor) -> Tensor:
        return creation.logspace(start, end, self.steps, self.base, dtype=self.dtype)


class OneHot(Primitive):
    """See `one_hot`."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def __call__(self, indices: Tensor, depth: int, on_value: Operand, off_value: Operand) -> Tensor:
        return creation.one_hot(indices, depth, on_value, off_value, self.axis)


class Meshgrid(Primitive):
    """See `meshgrid`."""

    def __init__(self, indexing: str = "xy") -> None:
        super().__init__()
        self.indexing = indexing

    def __call__(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return creation.meshgrid(inputs, indexing=self.indexing)


class _TriangleIndices(Primitive):
    def __init__(self, row: int, col: int, offset: int = 0, dtype: DType = mstype.int32) -> None:
        super().__init__()
        self.row, self.col, self.offset, self.dtype = row, col, offset, dtype


class TrilIndices(_TriangleIndices):
    """See `tril_indices`."""

    def __call__(self) -> Tensor:
        return creation.tril_indices(self.row, self.col, self.offset, dtype=self.dtype)


class TriuIndices(_TriangleIndices):
    """See `triu_indices`."""

    def __call__(self) -> Tensor:
        return creation.triu_indices(self.row, self.col, self.offset, dtype=self.dtype)
