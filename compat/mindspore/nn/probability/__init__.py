"""Probability distributions, invertible maps and Bayesian layers."""

from mindspore import _routes
from mindspore.nn.probability import bijector, bnn_layers, distribution

_routes.connect(__name__)
