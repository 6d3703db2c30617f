"""Passing tensors to and from other libraries without a copy."""

from mindspore.common.tensor import Tensor

__all__ = ["from_dlpack", "to_dlpack"]

from_dlpack, to_dlpack = Tensor.from_dlpack, Tensor.to_dlpack
