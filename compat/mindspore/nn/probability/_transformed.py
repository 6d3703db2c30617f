"""The distribution of a transformed variable."""

from typing import Any

import numpy as np

from mindspore import ops
from mindspore._checks import check_type
from mindspore.common.tensor import Tensor
from mindspore.nn.probability._base import Distribution


class TransformedDistribution(Distribution):
    """The distribution of `bijector.forward(x)`, for `x` from `distribution` and a monotonic `bijector`."""

    def __init__(
        self, bijector: Any, distribution: Any, seed: int | None = None, name: str = "transformed_distribution"
    ) -> None:
        check_type(name, "distribution", distribution, Distribution)
        super().__init__(seed, distribution.dtype, name, {"seed": seed, "name": name})
        self.bijector, self.distribution = bijector, distribution
        self.is_linear_transformation = bijector.is_constant_jacobian
        self.is_scalar_batch = distribution.is_scalar_batch and bijector.is_scalar_batch
        self.batch_shape = distribution.batch_shape
        shapes = (self.batch_shape, bijector.batch_shape)
        self.broadcast_shape = None if None in shapes else np.broadcast_shapes(*shapes)

    def _cdf(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        source = self.bijector.inverse(value)
        below = self.distribution.cdf(source, *args, **kwargs)
        falling = self.bijector.forward(source + abs(source) + 1) < self.bijector.forward(source)
        return ops.where(falling, 1 - below, below)

    def _log_prob(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        base = self.distribution.log_prob(self.bijector.inverse(value), *args, **kwargs)
        return ops.where(base == -np.inf, base, base + self.bijector.inverse_log_jacobian(value))

    def _sample(self, *args: Any, **kwargs: Any) -> Tensor:
        return self.bijector.forward(self.distribution.sample(*args, **kwargs))

    def _mean(self, *args: Any, **kwargs: Any) -> Tensor:
        if not self.is_linear_transformation:
            raise ValueError(f"For '{self.name}', the mean is known only under a linear bijector.")
        return self.bijector.forward(self.distribution.mean(*args, **kwargs))
