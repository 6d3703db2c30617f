"""MindSpore's data types. Users reach this module as `mindspore.dtype`."""

from __future__ import annotations

import builtins
import enum
from typing import Any

import ml_dtypes
import numpy as np

__all__ = [
    "Type", "QuantDtype", "TensorType", "Int", "bool", "bool_", "int8", "byte", "int16", "short", "int32", "int",
    "intc", "int64", "long", "intp", "uint8", "ubyte", "uint16", "ushort", "uint32", "uintc", "uint64", "uintp",
    "float16", "half", "float32", "float", "single", "float64", "double", "complex64", "cfloat", "complex128",
    "cdouble",
    "bfloat16", "float8_e4m3fn", "float8_e5m2", "int_", "uint", "float_", "list_", "tuple_", "string", "number",
    "tensor_type", "type_none", "dtype_to_nptype", "dtype_to_pytype", "pytype_to_dtype", "get_py_obj_dtype",
]  # fmt: skip

_BY_NAME: dict[str, Type] = {}
BY_NUMPY: dict[np.dtype, Type] = {}


class Type:
    """A data type. There is one object for each, so they compare by identity."""

    numpy: np.dtype
    is_floating_point = is_integer = is_complex = False

    def __init__(self, name: str, numpy: Any = None, public_name: str | None = None) -> None:
        self.name, self._public_name = name, public_name or name.lower()
        _BY_NAME[name] = self
        if numpy is not None:
            self.numpy = np.dtype(numpy)
            self.itemsize = self.numpy.itemsize
            BY_NUMPY[self.numpy] = self

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"mindspore.{self._public_name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


def _named(name: str) -> Type:
    return _BY_NAME[name]


class Number(Type):
    """Any numeric type."""


class Bool(Number):
    """The boolean type."""


class Int(Number):
    """A signed integer type."""

    is_integer = True


class UInt(Number):
    """An unsigned integer type."""

    is_integer = True


class Float(Number):
    """A floating-point type."""

    is_floating_point = True


class BFloat(Float):
    """The type of bfloat16."""


class Complex(Number):
    """A complex type."""

    is_complex = True


class TensorType(Type):
    """The type of a tensor with elements of one data type, as `ops.typeof` gives it."""

    def __init__(self, element: Type | None = None) -> None:
        self.name = "Tensor" if element is None else f"Tensor[{element}]"
        self._element, self._public_name = element, "tensor"

    def element_type(self) -> Type | None:
        return self._element

    def __eq__(self, other: object) -> builtins.bool:
        return isinstance(other, TensorType) and other._element is self._element

    def __hash__(self) -> builtins.int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorType, (self._element,)


bool = bool_ = Bool("Bool", np.bool_)
int8 = byte = Int("Int8", np.int8)
int16 = short = Int("Int16", np.int16)
int32 = int = intc = Int("Int32", np.int32)
int64 = long = intp = Int("Int64", np.int64)
uint8 = ubyte = UInt("UInt8", np.uint8)
uint16 = ushort = UInt("UInt16", np.uint16)
uint32 = uintc = UInt("UInt32", np.uint32)
uint64 = uintp = UInt("UInt64", np.uint64)
float16 = half = Float("Float16", np.float16)
float32 = float = single = Float("Float32", np.float32)
float64 = double = Float("Float64", np.float64)
bfloat16 = BFloat("BFloat16", ml_dtypes.bfloat16)
float8_e4m3fn = Float("Float8E4M3FN", ml_dtypes.float8_e4m3fn, "float8_e4m3fn")
float8_e5m2 = Float("Float8E5M2", ml_dtypes.float8_e5m2, "float8_e5m2")
complex64 = cfloat = Complex("Complex64", np.complex64)
complex128 = cdouble = Complex("Complex128", np.complex128)

int_, uint, float_, number = Int("Int"), UInt("UInt"), Float("Float"), Number("Number")
string = Type("String", public_name="string_")
list_, tuple_ = Type("List", public_name="list_"), Type("Tuple", public_name="tuple_")
type_none = Type("None", public_name="type_none")
tensor_type = tensor = TensorType()

int_type, uint_type = (int8, int16, int32, int64), (uint8, uint16, uint32, uint64)
float_type, complex_type = (float16, float32, float64, bfloat16), (complex64, complex128)
number_type = (*int_type, *uint_type, *float_type, *complex_type)
all_types = (bool_, *number_type)

QuantDtype = enum.Enum(  # type: ignore[misc]
    "QuantDtype",
    [(f"{kind}{bits}", base + bits - 1) for kind, base in (("INT", 0), ("UINT", 100)) for bits in range(1, 17)],
)

_PYTHON_TYPES = {builtins.bool: bool_, builtins.int: int64, builtins.float: float64, complex: complex128, str: string}
_CONTAINERS = {list: list_, tuple: tuple_, type(None): type_none}
# The abstract types, and Python's own, as the `dtype` argument of an operator.
_CONCRETE = {int_: int64, uint: uint64, float_: float32, builtins.int: int64, builtins.float: float32}


def from_numpy_dtype(dtype: np.dtype) -> Type:
    found = BY_NUMPY.get(dtype) or (string if dtype.kind in "US" else None)
    if found is None:
        raise TypeError(f"NumPy's dtype '{dtype}' has no MindSpore equivalent.")
    return found


def as_dtype(dtype: Any) -> Type:
    """The data type that `dtype` names: one of these, a NumPy or Python type, or a string."""
    if isinstance(dtype, Type):
        return _CONCRETE.get(dtype, dtype)
    try:
        if dtype is not None:
            return _CONCRETE.get(dtype) or from_numpy_dtype(
                np.dtype(dtype.lower() if isinstance(dtype, str) else dtype)
            )
    except TypeError:
        pass
    raise TypeError(f"A dtype must be one of MindSpore's, such as mindspore.float32, but got {dtype!r}.")


def dtype_to_nptype(type_: Type) -> type:
    """The NumPy scalar type for a data type."""
    return as_dtype(type_).numpy.type


def dtype_to_pytype(type_: Type) -> type:
    """The Python type of a data type's values."""
    kinds: dict[type, type] = {
        Bool: builtins.bool,
        Int: builtins.int,
        UInt: builtins.int,
        Float: builtins.float,
        BFloat: builtins.float,
        Complex: complex,
    }
    others: dict[Type, Any] = {string: str} | {dtype: kind for kind, dtype in _CONTAINERS.items()}
    return kinds.get(type(type_)) or others[type_]


def pytype_to_dtype(obj: Any) -> Type:
    """The data type for a Python or NumPy type."""
    if not isinstance(obj, (type, np.dtype, Type)):
        raise TypeError(f"For 'pytype_to_dtype', 'obj' must be a type, but got {type(obj).__name__}.")
    if isinstance(obj, Type):
        return obj
    try:
        return _PYTHON_TYPES.get(obj) or _CONTAINERS.get(obj) or from_numpy_dtype(np.dtype(obj))  # type: ignore[arg-type]
    except TypeError:
        raise NotImplementedError(f"The type {obj} has no MindSpore equivalent.") from None


def get_py_obj_dtype(obj: Any) -> Type:
    """The MindSpore type of a Python object."""
    if isinstance(getattr(obj, "dtype", None), Type):
        return TensorType(obj.dtype)
    return pytype_to_dtype(obj if isinstance(obj, (type, Type)) else type(obj))


def issubclass_(type_: Any, dtype: Any) -> builtins.bool:
    """Whether `type_` is `dtype` or, when that is abstract (`number`, `tensor_type`), one of its kind."""
    abstract = dtype in (int_, uint, float_, number, tensor_type)
    return isinstance(type_, type(dtype)) if abstract else type_ == dtype
