"""Operators that run the user's Python: each reads its inputs, so the step so far is computed first."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_choice, check_int, check_tensor, check_type
from mindspore._ops.arguments import DType
from mindspore._ops.base import Tensor, as_tensor, read
from mindspore._ops.custom_gradients import call_with_bprop
from mindspore.ops.primitive import Primitive

__all__ = ["Assert", "PyFunc", "Custom", "TensorDump", "tensordump"]

_dump_numbers = itertools.count()


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else (value,)


def _on_arrays(
    owner: str, function: Callable[..., Any], inputs: Sequence[Any], dtypes: Any, shapes: Any
) -> tuple[Tensor, ...]:
    """Call `function` on NumPy copies; its results take the declared dtypes and shapes, where there are any."""
    returned = function(*(np.array(read(x)) if isinstance(x, Tensor) else x for x in inputs))
    results = () if returned is None else _listed(returned)
    dtypes, shapes = ([None] * len(results) if declared is None else declared for declared in (dtypes, shapes))
    if not len(results) == len(dtypes) == len(shapes):
        raise ValueError(f"For '{owner}', {len(dtypes)} results were declared, but the function gave {len(results)}.")
    arrays = [
        np.asarray(result) if shape is None else np.reshape(result, shape) for result, shape in zip(results, shapes)
    ]
    return tuple(map(as_tensor, arrays, dtypes))


class PyFunc(Primitive):
    """A function of NumPy arrays, without a gradient. It always runs, in program order, as if `stateful`."""

    def __init__(
        self,
        fn: Callable[..., Any],
        in_types: Sequence[DType],
        in_shapes: Sequence[Any],
        out_types: Sequence[DType],
        out_shapes: Sequence[Any],
        stateful: bool = True,
    ) -> None:
        super().__init__()
        self.fn, self.in_types, self.in_shapes = fn, in_types, in_shapes
        self.out_types, self.out_shapes, self.stateful = out_types, out_shapes, stateful

    def __call__(self, input_x: Sequence[Any]) -> tuple[Tensor, ...]:
        return _on_arrays(self.name, self.fn, _listed(input_x), self.out_types, self.out_shapes)


class Custom(Primitive):
    """A function of NumPy arrays, whose gradient is `bprop(*inputs, out, dout)` on Tensors.

    `out_shape` and `out_dtype` are values, or functions of the inputs' shapes and dtypes. `reg_info` has no effect.
    """

    def __init__(
        self,
        func: Any,
        out_shape: Any = None,
        out_dtype: Any = None,
        func_type: str = "pyfunc",
        bprop: Callable[..., Any] | None = None,
        reg_info: Any = None,
    ) -> None:
        super().__init__()
        if func_type != "pyfunc":
            raise NotImplementedError(
                f"For 'Custom', func_type {func_type!r} needs MindSpore's compiler. Use 'pyfunc', or write it in JAX."
            )
        self.func, self.out_shape, self.out_dtype = func, out_shape, out_dtype
        self.func_type, self.bprop = func_type, bprop

    def _forward(self, *inputs: Any) -> Any:
        tensors = [as_tensor(x) for x in inputs]
        dtypes = self.out_dtype(*(x.dtype for x in tensors)) if callable(self.out_dtype) else self.out_dtype
        shapes = self.out_shape(*(x.shape for x in tensors)) if callable(self.out_shape) else self.out_shape
        if shapes is not None and not (shapes and isinstance(shapes[0], list | tuple)):
            shapes = (shapes,)
        results = _on_arrays(self.name, self.func, inputs, None if dtypes is None else _listed(dtypes), shapes)
        return results[0] if len(results) == 1 else results

    def __call__(self, *inputs: Any) -> Any:
        return call_with_bprop(self._forward, self.bprop or _no_gradient, inputs, {})


def _no_gradient(*arguments: Any) -> Any:
    raise RuntimeError("For 'Custom', a gradient was asked for, but no 'bprop' was given.")


class Assert(Primitive):
    """Unless `condition` holds, print the first `summarize` elements of each tensor and raise RuntimeError."""

    def __init__(self, summarize: int = 3) -> None:
        super().__init__()
        self.summarize = check_int("Assert", "summarize", summarize)

    def __call__(self, condition: Tensor | bool, input_data: Sequence[Tensor]) -> None:
        check_type("Assert", "input_data", input_data, (list, tuple))
        if not check_type("Assert", "condition", condition, (bool, Tensor)):
            print("For 'Assert' condition is false.")
            for tensor in input_data:
                print("input data:", read(tensor).ravel()[: self.summarize if self.summarize >= 0 else None])
            raise RuntimeError("For 'Assert', the condition is false.")


def tensordump(file_name: str, tensor: Tensor, mode: str = "out") -> None:
    """Save the whole tensor, in either `mode`, as `<file_name>_<dtype>_<number of earlier dumps>.npy`."""
    check_choice("TensorDump", "mode", mode, ("in", "out"))
    values = read(check_tensor("TensorDump", "tensor", tensor))
    path = Path(f"{file_name.removesuffix('.npy')}_{values.dtype.name}_{next(_dump_numbers)}.npy")
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, values.astype(np.float32) if values.dtype.name == "bfloat16" else values)  # .npy has no bfloat16


class TensorDump(Primitive):
    """See `tensordump`."""

    def __init__(self, input_output: str = "out") -> None:
        super().__init__()
        self.input_output = input_output

    def __call__(self, file: str, input_x: Tensor) -> None:
        tensordump(file, input_x, self.input_output)
