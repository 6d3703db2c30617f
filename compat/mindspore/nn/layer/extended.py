"""The layers with PyTorch's signatures that `nn` shares with `mint.nn`, which drops the "Ext" from their names."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_bool, check_choice, check_int, check_number
from mindspore._ops.base import write
from mindspore._ops.nn import pooling
from mindspore._ops.nn.arguments import Ints
from mindspore.common.initializer import Normal, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import bias_or_default, new_parameter, weight_or_default

__all__ = [
    "Linear", "EmbeddingExt", "LayerNormExt", "PReLUExt", "LogSoftmaxExt", "DropoutExt", "Dropout2dExt",
    "MaxPool2dExt", "AvgPool1dExt", "AvgPool2dExt", "AvgPool3dExt",
]  # fmt: skip


def implicit_dim(dim: int | None, ndim: int) -> int:
    """The axis of a softmax: `dim`, or PyTorch's old guess at the channel axis."""
    return dim if dim is not None else 0 if ndim in (0, 1, 3) else 1


class Linear(Cell):
    """`x @ weight.T + bias` over the last axis."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.in_features = check_int("Linear", "in_features", in_features, 1)
        self.out_features = check_int("Linear", "out_features", out_features, 1)
        self.has_bias = check_bool("Linear", "bias", bias)
        shape, dtype = (out_features, in_features), dtype or mstype.float32
        self.weight = new_parameter("Linear", "weight", weight_or_default(weight_init), shape, dtype)
        self.bias = None
        if bias:
            self.bias = new_parameter("Linear", "bias", bias_or_default(bias_init, in_features), shape[:1], dtype)

    def construct(self, x: Tensor) -> Tensor:
        return ops.dense(x, self.weight, self.bias)

    def extend_repr(self) -> str:
        text = f"input_features={self.in_features}, output_features={self.out_features}"
        return text + (", has_bias=True" if self.has_bias else "")


class EmbeddingExt(Cell):
    """A learned table of vectors, standard normal at first; see `ops.embedding`."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.num_embeddings = check_int("Embedding", "num_embeddings", num_embeddings, 1)
        self.embedding_dim = check_int("Embedding", "embedding_dim", embedding_dim, 1)
        self.sparse = check_choice("Embedding", "sparse", sparse, (False,))
        self.padding_idx, self.max_norm, self.norm_type = padding_idx, max_norm, norm_type
        self.scale_grad_by_freq, self.dtype = scale_grad_by_freq, dtype or mstype.float32
        shape = (num_embeddings, embedding_dim)
        if _weight is None:
            values = initializer(Normal(1.0), shape).asnumpy()
            if padding_idx is not None:
                values[check_int("Embedding", "padding_idx", padding_idx, -num_embeddings, num_embeddings - 1)] = 0
            _weight = Tensor(values, self.dtype)
        if _weight.shape != shape:
            raise ValueError(f"For 'Embedding', '_weight' must have shape {shape}, but got {_weight.shape}.")
        self.weight = Parameter(_weight, name="weight", requires_grad=not _freeze)

    def construct(self, input: Tensor) -> Tensor:
        return ops.embedding(
            input, self.weight, self.padding_idx, self.max_norm, self.norm_type, self.scale_grad_by_freq
        )

    def extend_repr(self) -> str:
        return (
            f"num_embeddings={self.num_embeddings}, embedding_dim={self.embedding_dim}, "
            f"padding_idx={self.padding_idx}, max_norm={self.max_norm}, norm_type={self.norm_type}, "
            f"scale_grad_by_freq={self.scale_grad_by_freq}, dtype={self.dtype}"
        )


class LayerNormExt(Cell):
    """See `ops.layer_norm`."""

    def __init__(
        self,
        normalized_shape: Ints,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        shape = (normalized_shape,) if isinstance(normalized_shape, int) else tuple(normalized_shape)
        self.normalized_shape, self.eps, self.elementwise_affine = shape, eps, elementwise_affine
        dtype = dtype or mstype.float32
        self.weight = new_parameter("LayerNorm", "weight", "ones", shape, dtype) if elementwise_affine else None
        self.bias = new_parameter("LayerNorm", "bias", "zeros", shape, dtype) if elementwise_affine and bias else None

    def construct(self, input: Tensor) -> Tensor:
        return ops.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extend_repr(self) -> str:
        return f"normalized_shape={self.normalized_shape}, eps={self.eps}, elementwise_affine={self.elementwise_affine}"


class PReLUExt(Cell):
    """A leaky ReLU that learns `num_parameters` slopes."""

    def __init__(self, num_parameters: int = 1, init: float = 0.25, dtype: Any = None) -> None:
        super().__init__()
        self.weight = new_parameter("PReLU", "weight", init, (num_parameters,), dtype or mstype.float32)

    def construct(self, input: Tensor) -> Tensor:
        return ops.prelu(input, self.weight)


class LogSoftmaxExt(Cell):
    """See `ops.log_softmax`."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def construct(self, x: Tensor) -> Tensor:
        return ops.log_softmax(x, implicit_dim(self.dim, x.ndim))


class DropoutExt(Cell):
    """In training, drop each element with probability `p`."""

    _drop: Any = staticmethod(ops.dropout)

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        self.p, self.inplace = check_number(self.cls_name, "p", p, 0, 1), inplace

    def construct(self, input: Tensor) -> Tensor:
        output = self._drop(input, self.p, self.training)
        return write(input, output) if self.inplace else output


class Dropout2dExt(DropoutExt):
    """In training, drop each channel with probability `p`."""

    _drop = staticmethod(ops.dropout2d)


class MaxPool2dExt(Cell):
    """See `ops.max_pool2d`."""

    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints | None = None,
        padding: Ints = 0,
        dilation: Ints = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding, self.dilation = kernel_size, stride, padding, dilation
        self.return_indices, self.ceil_mode = return_indices, ceil_mode

    def construct(self, input: Tensor) -> Any:
        window = (self.kernel_size, self.stride, self.padding, self.dilation)
        return ops.max_pool2d(input, *window, self.return_indices, self.ceil_mode)


class _AvgPoolExt(Cell):
    _rank: int

    def __init__(
        self,
        kernel_size: Ints,
        stride: Ints | None = None,
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding, self.ceil_mode = kernel_size, stride, padding, ceil_mode
        self.count_include_pad, self.divisor_override = count_include_pad, divisor_override

    def construct(self, input: Tensor) -> Tensor:
        window = (self.kernel_size, self.stride, self.padding, self.ceil_mode)
        return pooling.avg_pool(self._rank, input, *window, self.count_include_pad, self.divisor_override)


class AvgPool1dExt(_AvgPoolExt):
    """`ops.avg_pool1d`; the stride defaults to the window's size."""

    _rank = 1


class AvgPool2dExt(_AvgPoolExt):
    """`ops.avg_pool2d`; the stride defaults to the window's size."""

    _rank = 2


class AvgPool3dExt(_AvgPoolExt):
    """`ops.avg_pool3d`; the stride defaults to the window's size."""

    _rank = 3
