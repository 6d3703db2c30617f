"""The faster CPU kernels, and channels-last layouts, change neither values nor gradients."""

import functools

import jax
import numpy as np
import pytest
from jax.test_util import check_grads

import mindspore as ms
from mindspore import nn, ops
from mindspore._engine import program, rewrite
from msjax.ops import cpu
from msjax.ops.conv import conv, conv_transpose
from msjax.ops.pooling import max_pool
from msjax.ops.recurrent import recurrent

rng = np.random.default_rng(0)


def randn(*shape):
    return rng.standard_normal(shape).astype(np.float32)


def assert_same_with_gradients(fast, plain, x, *others):
    @jax.jit
    def both(x, *others):
        expected, pull_plain = jax.vjp(plain, x, *others)
        found, pull_fast = jax.vjp(
            lambda x, *rest: fast(x.transpose(0, 2, 3, 1), *rest).transpose(0, 3, 1, 2), x, *others
        )
        seed = randn(*expected.shape)
        return (found, *pull_fast(seed)), (expected, *pull_plain(seed))

    for found, expected in zip(*both(x, *others)):
        np.testing.assert_allclose(found, expected, atol=1e-5 * np.abs(expected).max())


@pytest.mark.parametrize(
    "x, weight, stride, padding, dilation",
    [
        ((4, 64, 18, 15), (64, 64, 3, 3), (1, 1), "same", (1, 1)),  # Winograd, 4x4 tiles
        ((8, 128, 4, 5), (128, 128, 3, 3), (1, 1), ((1, 2), (0, 1)), (1, 1)),  # Winograd, 2x2 tiles
        ((2, 32, 19, 22), (32, 32, 3, 3), (1, 1), ((2, 1), (3, 3)), (2, 3)),  # Winograd on phases
        ((2, 9, 7, 8), (40, 9, 5, 4), (1, 1), "same", (1, 1)),  # rows of the window
        ((2, 1, 13, 14), (6, 1, 5, 4), (1, 1), "valid", (1, 1)),  # banded rows
        ((2, 3, 9, 8), (10, 3, 2, 3), (1, 1), "same", (1, 1)),
        ((2, 8, 9, 10), (12, 8, 3, 3), (2, 3), "same", (1, 1)),  # patches
        ((2, 8, 9, 10), (40, 8, 3, 2), (1, 1), ((2, 0), (1, 3)), (2, 3)),
        ((2, 8, 7, 8), (4, 8, 1, 1), (2, 2), "valid", (1, 1)),
        ((2, 8, 7, 8), (12, 2, 3, 3), (1, 2), "same", (1, 1)),  # groups
        ((2, 6, 7, 8), (6, 1, 3, 3), (2, 2), "same", (1, 1)),  # depthwise
        ((2, 6, 7, 8), (12, 1, 3, 3), (1, 1), "same", (2, 2)),
        ((2, 2, 9, 22), (4, 2, 3, 18), (2, 2), "valid", (2, 1)),  # by columns
        ((2, 1, 6, 20), (4, 1, 3, 20), (1, 1), ((1, 1), (1, 1)), (1, 1)),
        ((1, 3, 20, 20), (8, 3, 8, 8), (4, 4), "valid", (1, 1)),  # XLA's own
    ],
)
def test_convolution(x, weight, stride, padding, dilation):
    options = {"stride": stride, "padding": padding, "dilation": dilation, "groups": x[1] // weight[1]}
    fast, plain = functools.partial(cpu.conv2d, **options), functools.partial(conv, **options)
    assert_same_with_gradients(fast, plain, randn(*x), randn(*weight), randn(weight[0]))


@pytest.mark.parametrize(
    "window, stride, padding, extra",
    [((4, 4), (2, 2), "same", None), ((3, 2), (2, 3), "valid", None), ((3, 5), (2, 1), ((1, 0), (2, 3)), (1, 0))],
)
def test_transposed_convolution(window, stride, padding, extra):
    x, weight, options = randn(2, 6, 4, 5), randn(6, 3, *window), {"stride": stride, "padding": padding}
    plain = functools.partial(conv_transpose, **options, dilation=(1, 1), output_padding=extra)
    size = jax.eval_shape(plain, x, weight).shape[2:]
    fast = functools.partial(cpu.conv_transpose2d, **options, output_size=size)
    assert_same_with_gradients(fast, plain, x, weight, randn(3))


@pytest.mark.parametrize(
    "window, stride, padding, dilation, groups",
    [
        ((3, 3, 3), (1, 1, 1), "same", (1, 1, 1), 1),
        ((2, 2, 2), (2, 2, 2), "valid", (1, 1, 1), 1),
        ((3, 1, 2), (3, 1, 2), ((2, 1), (0, 0), (1, 0)), (1, 1, 1), 1),
        ((2, 3, 1), (1, 2, 1), "same", (2, 1, 1), 2),
    ],
)
def test_volumes(window, stride, padding, dilation, groups):
    def channels_last(kernel, **options):  # as the comparison passes images
        return lambda x, *rest: kernel(x.transpose(0, 3, 1, 2), *rest, **options).transpose(0, 2, 3, 1)

    def on_rows(kernel):
        return lambda x, *rest, **options: kernel(x.reshape(2, 4, 5, 2, 3), *rest, **options).reshape(2, 6, 1, -1)

    x, options = randn(2, 4, 5, 6), {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    fast, plain = channels_last(on_rows(cpu.conv3d), **options), functools.partial(on_rows(conv), **options)
    assert_same_with_gradients(fast, plain, x, randn(6, 4 // groups, *window), randn(6))
    if groups == 1:
        weight, plain = randn(4, 6, *window), functools.partial(conv_transpose, **options)
        size = jax.eval_shape(plain, x.reshape(2, 4, 5, 2, 3), weight).shape[2:]
        fast = channels_last(on_rows(cpu.conv_transpose3d), stride=stride, padding=padding, output_size=size)
        assert_same_with_gradients(fast, on_rows(plain), x, weight, randn(6))


@pytest.mark.parametrize("window, stride, padding", [((2, 2), (2, 2), "valid"), ((3, 3), (2, 1), "same")])
def test_max_pooling_with_ties(window, stride, padding):
    options = {"window": window, "stride": stride, "padding": padding}
    fast, plain = functools.partial(cpu.max_pool2d, **options), functools.partial(max_pool, **options)
    assert_same_with_gradients(fast, plain, randn(2, 3, 7, 8).round())


class Branches(nn.Cell):
    """As many channels as rows and columns, so that a wrong layout would still have the right shape."""

    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2d(4, 4, 3, has_bias=True), nn.Conv2d(8, 4, 1)
        self.norm, self.prelu = nn.BatchNorm2d(4), nn.PReLU(4, [0.1, 0.2, 0.3, 0.4])

    def construct(self, x):
        y = ops.relu(self.norm(self.first(x)))
        blurred = ops.interpolate(ops.adaptive_avg_pool2d(y, (3, 2)), size=(4, 4), mode="bilinear")
        gated = y * ops.sigmoid(ops.adaptive_avg_pool2d(y, (1, 1))) + x + ops.arange(4) + blurred
        gated += ops.interpolate(nn.AvgPool2d(2, 2)(y), size=(4, 4)) * y.mean((2, 3), True)
        joined = ops.concat([self.prelu(gated - 2), ops.softmax(y, 1).triu()], 1)
        return nn.AvgPool2d(2)(nn.MaxPool2d(2)(ops.where(x > 0, self.second(joined), y.cumsum(3))))


def test_a_network_gives_the_same_results_without_rewrites(monkeypatch):
    x, results = ms.Tensor(randn(4, 4, 4, 4)), []
    for _ in range(2):
        ms.set_seed(0)
        net = Branches().set_train()
        value, (by_input, by_weight) = ms.value_and_grad(lambda x, net=net: net(x) ** 2, 0, net.trainable_params())(x)
        second = ms.grad(lambda x, net=net: ms.grad(net)(x) ** 2)(x)
        results.append([found.asnumpy() for found in (value, by_input, *by_weight, second, net.norm.moving_mean)])
        monkeypatch.setattr(program, "rewrite", lambda code, outputs, platform: (code, outputs))
        program.program_for.cache_clear()
    for found, expected in zip(*results):
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("cell, gates", [("lstm", 4), ("gru", 3)])
def test_the_hoisted_gradient_of_a_recurrent_weight(cell, gates):
    def run(x, state, weights):
        return recurrent(x, state, weights, np.array([3, 1]), cell=cell, bidirectional=True)

    with jax.enable_x64(True):
        weights = [(randn(2 * gates, 2), randn(2 * gates, 2), randn(2 * gates), randn(2 * gates))] * 2
        arguments = randn(3, 2, 2), (randn(2, 2, 2),) * (gates - 2), weights
        check_grads(jax.jit(run), jax.tree.map(np.float64, arguments), order=1)


def test_long_inference_on_small_images_keeps_the_convolutions_that_compile_faster(monkeypatch):
    used, original = [], rewrite.rewrite
    monkeypatch.setattr(program, "rewrite", lambda *given: used.append(original(*given)) or used[-1])
    for depth in (3, 300):
        nn.SequentialCell([nn.Conv2d(2, 2, 1), *(nn.ReLU() for _ in range(depth))])(ops.ones((1, 2, 3, 3))).asnumpy()
    assert [cpu.conv2d in {op.kernel for op, *_ in code} for code, _ in used if len(code) > 3] == [True, False]
