"""Probability distributions, invertible maps and Bayesian layers."""

from mindspore.nn.probability import bijector, bnn_layers, distribution
