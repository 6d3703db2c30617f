"""Bayesian layers, whose weights are drawn anew from a learned posterior at each call."""

from collections.abc import Callable, Sequence
from typing import Any

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_bool, check_int, check_number
from mindspore._ops.nn.arguments import Ints
from mindspore.common.initializer import Normal as NormalInitializer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import new_parameter
from mindspore.nn.layer.activation import as_activation
from mindspore.nn.probability.distribution import Normal

__all__ = ["NormalPrior", "NormalPosterior", "DenseReparam", "DenseLocalReparam", "ConvReparam", "WithBNNLossCell"]

Prior = Callable[[], Cell] | Cell
Posterior = Callable[..., Cell]


class NormalPrior(Cell):
    """A fixed Gaussian; call it with a method's name, as a distribution."""

    def __init__(self, dtype: Any = mstype.float32, mean: float = 0, std: float = 0.1) -> None:
        super().__init__()
        self.normal = Normal(mean, std, dtype=dtype)

    def construct(self, *inputs: Any) -> Any:
        return self.normal(*inputs)


class NormalPosterior(Cell):
    """A Gaussian for each element of `shape`, with a learned mean and a deviation that is a learned softplus."""

    def __init__(
        self,
        name: str,
        shape: Sequence[int],
        dtype: Any = mstype.float32,
        loc_mean: float = 0,
        loc_std: float = 0.1,
        untransformed_scale_mean: float = -5,
        untransformed_scale_std: float = 0.1,
    ) -> None:
        super().__init__()
        means = NormalInitializer(loc_std, loc_mean)
        scales = NormalInitializer(untransformed_scale_std, untransformed_scale_mean)
        self.mean = new_parameter(self.cls_name, f"{name}_mean", means, tuple(shape), dtype)
        self.untransformed_std = new_parameter(self.cls_name, f"{name}_untransformed_std", scales, tuple(shape), dtype)
        self.normal = Normal()

    def construct(self, *inputs: Any) -> Any:
        if inputs == ("get_dist_type",):
            return self.normal.get_dist_type()
        return self.normal(*inputs, mean=self.mean, sd=ops.softplus(self.untransformed_std) + 1e-6)


class _Variational(Cell):
    def __init__(
        self,
        shape: list[int],
        has_bias: bool,
        weight_prior: Prior,
        weight_posterior: Posterior,
        bias_prior: Prior,
        bias_posterior: Posterior,
    ) -> None:
        super().__init__()
        self.has_bias = check_bool(self.cls_name, "has_bias", has_bias)
        self.weight_prior = weight_prior if isinstance(weight_prior, Cell) else weight_prior()
        self.weight_posterior = weight_posterior(name="bnn_weight", shape=shape)
        if has_bias:
            self.bias_prior = bias_prior if isinstance(bias_prior, Cell) else bias_prior()
            self.bias_posterior = bias_posterior(name="bnn_bias", shape=shape[:1])

    def _add_bias(self, x: Tensor) -> Tensor:
        return ops.bias_add(x, self.bias_posterior("sample")) if self.has_bias else x

    def compute_kl_loss(self) -> Tensor:
        """`KL(prior ‖ posterior)`, MindSpore's direction, summed over the weight and the bias."""
        pairs = [(self.weight_prior, self.weight_posterior)]
        if self.has_bias:
            pairs.append((self.bias_prior, self.bias_posterior))
        return ops.addn([p("kl_loss", q("get_dist_type"), *q("get_dist_args")).sum() for p, q in pairs])


class DenseReparam(_Variational):
    """A Bayesian `Dense` layer that draws its weights."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        activation: Any = None,
        has_bias: bool = True,
        weight_prior_fn: Prior = NormalPrior,
        weight_posterior_fn: Posterior = NormalPosterior,
        bias_prior_fn: Prior = NormalPrior,
        bias_posterior_fn: Posterior = NormalPosterior,
    ) -> None:
        name = type(self).__name__
        shape = [check_int(name, "out_channels", out_channels, 1), check_int(name, "in_channels", in_channels, 1)]
        super().__init__(shape, has_bias, weight_prior_fn, weight_posterior_fn, bias_prior_fn, bias_posterior_fn)
        self.in_channels, self.out_channels = in_channels, out_channels
        self.activation = as_activation(name, activation)

    def _project(self, x: Tensor) -> Tensor:
        return ops.dense(x, self.weight_posterior("sample"))

    def construct(self, x: Tensor) -> Tensor:
        y = self._add_bias(self._project(x))
        return y if self.activation is None else self.activation(y)


class DenseLocalReparam(DenseReparam):
    """A Bayesian `Dense` layer that draws its outputs, so that each row of a batch has noise of its own."""

    def _project(self, x: Tensor) -> Tensor:
        mean = ops.dense(x, self.weight_posterior("mean"))
        deviation = ops.sqrt(ops.dense(ops.square(x), self.weight_posterior("var")))
        return mean + deviation * ops.randn_like(mean)


class ConvReparam(_Variational):
    """A Bayesian `Conv2d` layer that draws its weights."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_prior_fn: Prior = NormalPrior,
        weight_posterior_fn: Posterior = NormalPosterior,
        bias_prior_fn: Prior = NormalPrior,
        bias_posterior_fn: Posterior = NormalPosterior,
    ) -> None:
        conv2d = ops.Conv2D(out_channels, kernel_size, 1, pad_mode, padding, stride, dilation, group)
        shape = [out_channels, check_int("ConvReparam", "in_channels", in_channels, 1) // group, *conv2d.kernel_size]
        super().__init__(shape, has_bias, weight_prior_fn, weight_posterior_fn, bias_prior_fn, bias_posterior_fn)
        self.in_channels, self.out_channels, self.conv2d = in_channels, out_channels, conv2d

    def construct(self, x: Tensor) -> Tensor:
        return self._add_bias(self.conv2d(x, self.weight_posterior("sample")))


class WithBNNLossCell(Cell):
    """`dnn_factor` times the loss, plus `bnn_factor` times the KL terms of all Bayesian layers."""

    def __init__(self, backbone: Cell, loss_fn: Cell, dnn_factor: float = 1, bnn_factor: float = 1) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._loss_fn = backbone, loss_fn
        self.dnn_factor = check_number(self.cls_name, "dnn_factor", dnn_factor, 0)
        self.bnn_factor = check_number(self.cls_name, "bnn_factor", bnn_factor, 0)
        self.kl_loss = [
            cell.compute_kl_loss for _, cell in backbone.cells_and_names() if isinstance(cell, _Variational)
        ]

    @property
    def backbone_network(self) -> Cell:
        return self._backbone

    def construct(self, x: Tensor, label: Tensor) -> Tensor:
        loss = self._loss_fn(self._backbone(x), label)
        return loss * self.dnn_factor + sum(term() for term in self.kl_loss) * self.bnn_factor
