"""Neural-network functions with PyTorch's signatures."""

from typing import Any

from mindspore import ops
from mindspore._checks import check_number
from mindspore._ops.base import dispatch, write
from mindspore._ops.nn import pooling, resizing
from mindspore._ops.nn.arguments import Ints
from mindspore.common.tensor import Tensor
from mindspore.nn.layer.extended import implicit_dim
from msjax.ops import activations, losses, normalization

__all__ = [
    "relu", "relu_", "relu6", "leaky_relu", "prelu", "elu", "elu_", "selu", "gelu", "glu", "sigmoid", "sigmoid_",
    "logsigmoid", "silu", "mish", "tanh", "softplus", "hardtanh", "hardtanh_", "hardsigmoid", "hardswish", "hardshrink",
    "softshrink", "threshold", "threshold_", "softmax", "log_softmax", "linear", "embedding", "one_hot", "flatten",
    "dropout", "dropout2d", "conv1d", "conv2d", "conv3d", "conv_transpose2d", "max_pool2d", "max_unpool2d",
    "avg_pool1d", "avg_pool2d", "avg_pool3d", "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d",
    "adaptive_max_pool1d", "adaptive_max_pool2d", "batch_norm", "layer_norm", "group_norm", "normalize", "pad",
    "interpolate", "upsample", "grid_sample", "pixel_shuffle", "fold", "unfold", "mse_loss", "l1_loss",
    "smooth_l1_loss", "cross_entropy", "nll_loss", "binary_cross_entropy", "binary_cross_entropy_with_logits", "kl_div",
    "soft_margin_loss", "cosine_embedding_loss",
]  # fmt: skip

relu = ops.relu
prelu = ops.prelu
selu = ops.selu
gelu = ops.gelu
sigmoid = ops.sigmoid
logsigmoid = ops.logsigmoid
mish = ops.mish
tanh = ops.tanh
softplus = ops.softplus
hardsigmoid = ops.hardsigmoid
hardswish = ops.hardswish
hardshrink = ops.hardshrink
softshrink = ops.softshrink
linear = ops.dense
embedding = ops.embedding
conv_transpose2d = ops.conv_transpose2d
max_unpool2d = ops.max_unpool2d
adaptive_avg_pool1d = ops.adaptive_avg_pool1d
adaptive_avg_pool2d = ops.adaptive_avg_pool2d
adaptive_avg_pool3d = ops.adaptive_avg_pool3d
adaptive_max_pool2d = ops.adaptive_max_pool2d
layer_norm = ops.layer_norm
group_norm = ops.group_norm
grid_sample = ops.grid_sample
pixel_shuffle = ops.pixel_shuffle
fold = ops.fold
unfold = ops.unfold
mse_loss = ops.mse_loss
l1_loss = ops.l1_loss
cross_entropy = ops.cross_entropy
soft_margin_loss = ops.soft_margin_loss
cosine_embedding_loss = ops.cosine_embedding_loss


def _result(input: Tensor, output: Tensor, inplace: bool) -> Tensor:
    return write(input, output) if inplace else output


def relu_(input: Tensor) -> Tensor:
    """`relu` in place."""
    return relu(input, True)


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """Clip to `[0, 6]`."""
    return _result(input, ops.relu6(input), inplace)


def leaky_relu(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    """Scale the elements that are not positive by `negative_slope`."""
    return dispatch(activations.prelu, input, check_number("leaky_relu", "negative_slope", negative_slope))


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """See `ops.elu`."""
    return _result(input, ops.elu(input, alpha), inplace)


def elu_(input: Tensor, alpha: float = 1.0) -> Tensor:
    """`elu` in place."""
    return elu(input, alpha, True)


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """See `ops.glu`."""
    return ops.glu(input, dim)


def sigmoid_(input: Tensor) -> Tensor:
    """`sigmoid` in place."""
    return write(input, sigmoid(input))


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`x sigmoid(x)`."""
    return _result(input, ops.silu(input), inplace)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """Clip to `[min_val, max_val]`."""
    return _result(input, ops.hardtanh(input, min_val, max_val), inplace)


def hardtanh_(input: Tensor, min_val: float = -1, max_val: float = 1) -> Tensor:
    """`hardtanh` in place."""
    return hardtanh(input, min_val, max_val, True)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """Replace the elements up to `threshold` by `value`."""
    return _result(input, ops.threshold(input, threshold, value), inplace)


def threshold_(input: Tensor, threshold: float, value: float) -> Tensor:
    """`threshold` in place."""
    return write(input, ops.threshold(input, threshold, value))


def softmax(input: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """Softmax along `dim`, by default the channel axis."""
    return ops.softmax(input, implicit_dim(dim, input.ndim), dtype=dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: Any = None) -> Tensor:
    """The logarithm of the softmax along `dim`, by default the channel axis."""
    return ops.log_softmax(input if dtype is None else input.astype(dtype), implicit_dim(dim, input.ndim))


def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """One-hot vectors in the input's dtype; by default the largest value decides their length."""
    return ops.one_hot(tensor, int(tensor.max()) + 1 if num_classes == -1 else num_classes).astype(tensor.dtype)


def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim`."""
    return ops.flatten(input, start_dim=start_dim, end_dim=end_dim)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """See `ops.dropout`."""
    return _result(input, ops.dropout(input, p, training), inplace)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """See `ops.dropout2d`."""
    return _result(input, ops.dropout2d(input, p, training), inplace)


def mode_and_padding(padding: Ints | str) -> tuple[str, Ints]:
    """PyTorch's `padding`, which may be "same" or "valid", as MindSpore's `pad_mode` and `padding`."""
    return (padding, 0) if isinstance(padding, str) else ("pad", padding)


def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """See `ops.conv1d`; `padding` may be "same" or "valid"."""
    return ops.conv1d(input, weight, bias, stride, *mode_and_padding(padding), dilation, groups)


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """See `ops.conv2d`; `padding` may be "same" or "valid"."""
    return ops.conv2d(input, weight, bias, stride, *mode_and_padding(padding), dilation, groups)


def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints | str = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """See `ops.conv3d`; `padding` may be "same" or "valid"."""
    return ops.conv3d(input, weight, bias, stride, *mode_and_padding(padding), dilation, groups)


def avg_pool1d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """`ops.avg_pool1d`; the stride defaults to the window's size."""
    return pooling.avg_pool(1, input, kernel_size, stride, padding, ceil_mode, count_include_pad)


def avg_pool2d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """`ops.avg_pool2d`; the stride defaults to the window's size."""
    return pooling.avg_pool(2, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)


def avg_pool3d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """`ops.avg_pool3d`; the stride defaults to the window's size."""
    return pooling.avg_pool(3, input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)


def max_pool2d(
    input: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """See `ops.max_pool2d`."""
    return ops.max_pool2d(input, kernel_size, stride, padding, dilation, return_indices, ceil_mode)


def adaptive_max_pool1d(input: Tensor, output_size: pooling.OutputSize, return_indices: bool = False) -> Any:
    """Max-pool the last axis down to `output_size`."""
    return pooling.adaptive_max_pool(1, input, output_size, return_indices)


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """See `ops.batch_norm`."""
    return ops.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)


def normalize(input: Tensor, p: float = 2.0, dim: int = 1, eps: float = 1e-12) -> Tensor:
    """Divide by the `p`-norm along `dim`, or by `eps` if that is larger."""
    return dispatch(normalization.lp_normalize, input, power=p, axis=dim, epsilon=eps)


def pad(input: Tensor, pad: Any, mode: str = "constant", value: float | None = None) -> Tensor:
    """See `ops.pad`."""
    return ops.pad(input, pad, mode, value)


def interpolate(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """`ops.interpolate`, but with PyTorch's bicubic kernel."""
    return resizing.resample(input, size, scale_factor, mode, align_corners, recompute_scale_factor, "cubic")


upsample = interpolate


def smooth_l1_loss(input: Tensor, target: Tensor, reduction: str = "mean", beta: float = 1.0) -> Tensor:
    """See `ops.smooth_l1_loss`."""
    return ops.smooth_l1_loss(input, target, beta, reduction)


def nll_loss(
    input: Tensor, target: Tensor, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean"
) -> Tensor:
    """See `ops.nll_loss`."""
    return ops.nll_loss(input, target, weight, ignore_index, reduction)


def binary_cross_entropy(
    input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """Binary cross entropy of probabilities."""
    return ops.binary_cross_entropy(input, target, weight, reduction)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """See `ops.binary_cross_entropy_with_logits`."""
    return ops.binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction)


def kl_div(input: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """See `ops.kl_div`; with `log_target` the target holds log probabilities too."""
    return dispatch(losses.kl_div, input, target, reduction=reduction, log_target=log_target)
