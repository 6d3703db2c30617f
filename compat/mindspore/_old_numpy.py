"""MindSpore runs on NumPy 1 and JAX on NumPy 2, so scripts get back the names and the printing that NumPy dropped."""

from typing import Any

import numpy as np


def _asfarray(a: Any, dtype: Any = np.float64) -> np.ndarray:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else np.float64)


_REMOVED = {
    "float": float, "int": int, "object": object, "str": str, "complex": complex,
    "bool8": np.bool_, "int0": np.intp, "uint0": np.uintp, "float_": np.float64, "complex_": np.complex128,
    "string_": np.bytes_, "unicode_": np.str_,
    "Inf": np.inf, "Infinity": np.inf, "infty": np.inf, "PINF": np.inf, "NINF": -np.inf, "NaN": np.nan, "NAN": np.nan,
    "alltrue": np.all, "sometrue": np.any, "product": np.prod, "cumproduct": np.cumprod, "round_": np.round,
    "trapz": np.trapezoid, "mat": np.asmatrix, "row_stack": np.vstack, "asfarray": _asfarray,
    "asscalar": lambda a: a.item(), "in1d": lambda a, b, **options: np.isin(a, b, **options).ravel(),
}  # fmt: skip

vars(np).update({name: value for name, value in _REMOVED.items() if name not in vars(np)})
if not np.get_printoptions()["legacy"]:
    np.set_printoptions(legacy="1.25")  # `0.5`, not `np.float64(0.5)`, in the metrics that scripts print and parse
