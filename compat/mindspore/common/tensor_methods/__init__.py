"""Tensor's operators and methods, as mixins. Where a method's signature is the operator's, it is that function."""

from mindspore.common.tensor_methods.array import ArrayMethods
from mindspore.common.tensor_methods.conversions import ConversionMethods
from mindspore.common.tensor_methods.elementwise import ElementwiseMethods
from mindspore.common.tensor_methods.in_place import InPlaceMethods
from mindspore.common.tensor_methods.indexed import IndexedMethods
from mindspore.common.tensor_methods.linalg import LinalgMethods
from mindspore.common.tensor_methods.neural import NeuralMethods
from mindspore.common.tensor_methods.operators import Operators
from mindspore.common.tensor_methods.random import RandomMethods
from mindspore.common.tensor_methods.reductions import ReductionMethods


class TensorMethods(
    Operators,
    ConversionMethods,
    ElementwiseMethods,
    ReductionMethods,
    LinalgMethods,
    ArrayMethods,
    IndexedMethods,
    InPlaceMethods,
    RandomMethods,
    NeuralMethods,
):
    """Everything that Tensor inherits from the operators."""

    __slots__ = ()
