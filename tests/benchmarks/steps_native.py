"""A training step with msjax.nn and msjax.train, on the workloads of the step benchmarks.

Usage: steps_native.py WORKLOAD [first]

The benchmarks' `timing` module must be on PYTHONPATH. Images are channels-last, as in the hand-written JAX step, or
with "first" in MindSpore's layout.
"""

import sys
from itertools import pairwise

import jax.numpy as jnp
import timing
from flax import nnx

from msjax import nn, ops, optim, train

LAST = "first" not in sys.argv[2:]
RNGS = nnx.Rngs(0)


def conv_bn(inputs, outputs, size, stride):
    conv = nn.Conv2d(inputs, outputs, size, stride, "pad", size // 2, channels_last=LAST, rngs=RNGS)
    return [conv, nn.BatchNorm2d(outputs, channels_last=LAST)]


class Residual(nnx.Module):
    def __init__(self, inputs, outputs, stride, *body):
        self.body = nn.SequentialCell(*body)
        self.shortcut = nn.SequentialCell(conv_bn(inputs, outputs, 1, stride) if inputs != outputs else [])

    def __call__(self, x):
        return nnx.relu(self.body(x) + self.shortcut(x))


def block(inputs, outputs, stride):
    body = [*conv_bn(inputs, outputs, 3, stride), nnx.relu, *conv_bn(outputs, outputs, 3, 1)]
    return Residual(inputs, outputs, stride, *body)


def bottleneck(inputs, width, stride):
    body = [*conv_bn(inputs, width, 1, 1), nnx.relu, *conv_bn(width, width, 3, stride), nnx.relu]
    return Residual(inputs, 4 * width, stride, *body, *conv_bn(width, 4 * width, 1, 1))


class EncoderLayer(nnx.Module):
    def __init__(self, width, heads):
        self.norm = nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True, rngs=RNGS)
        up, down = nn.Dense(width, 4 * width, rngs=RNGS), nn.Dense(4 * width, width, rngs=RNGS)
        self.feed = nn.SequentialCell(nn.LayerNorm(width), up, nnx.gelu, down)

    def __call__(self, x):
        y = self.norm(x)
        x = x + self.attention(y, y, y, need_weights=False)[0]
        return x + self.feed(x)


def classifier(*widths):
    hidden = [nn.Dense(a, b, activation=nnx.relu, rngs=RNGS) for a, b in pairwise(widths)]
    return [lambda x: x.astype(jnp.float32), *hidden, nn.Dense(widths[-1], timing.CLASSES, rngs=RNGS)]


def layers_of(workload):
    def narrow(x):
        return x.astype(jnp.bfloat16 if workload in timing.BFLOAT16 else jnp.float32)

    def average(x):
        return x.mean((1, 2) if LAST else (2, 3))

    if workload == "lenet":
        layers = []
        for inputs, outputs in ((1, 6), (6, 16)):
            conv = nn.Conv2d(inputs, outputs, 5, pad_mode="valid", channels_last=LAST, rngs=RNGS)
            layers += [conv, nnx.relu, nn.MaxPool2d(2, 2, channels_last=LAST)]
        return [*layers, nn.Flatten(), *classifier(400, 120, 84)]
    if workload == "resnet18":
        layers = [*conv_bn(3, 64, 3, 1), nnx.relu]
        for inputs, outputs, stride in ((64, 64, 1), (64, 128, 2), (128, 256, 2), (256, 512, 2)):
            layers += [block(inputs, outputs, stride), block(outputs, outputs, 1)]
        return [*layers, average, *classifier(512)]
    if workload == "resnet50":
        layers, inputs = [narrow, *conv_bn(3, 64, 7, 2), nnx.relu, nn.MaxPool2d(3, 2, "same", channels_last=LAST)], 64
        for width, blocks, stride in timing.RESNET50_STAGES:
            layers += [bottleneck(inputs, width, stride), *(bottleneck(4 * width, width, 1) for _ in range(blocks - 1))]
            inputs = 4 * width
        return [*layers, average, *classifier(inputs)]
    if workload in timing.ENCODERS:
        width, heads, depth = timing.ENCODERS[workload]
        encoder = [EncoderLayer(width, heads) for _ in range(depth)]
        return [nn.Embedding(timing.VOCAB, width, rngs=RNGS), narrow, *encoder, lambda x: x.mean(1), *classifier(width)]
    return classifier(*{"tiny": (16, 16), "mlp": (784, 512, 512)}[workload])


def main(workload):
    data, label = (jnp.asarray(array) for array in timing.batch(workload))
    data = data.transpose(0, 2, 3, 1) if data.ndim == 4 and LAST else data
    update, state = train.make_step(
        nn.SequentialCell(layers_of(workload)),
        lambda net, data, label: ops.cross_entropy(net(data), label),
        optim.momentum(timing.LEARNING_RATE, timing.MOMENTUM),
    )

    def step():
        nonlocal state
        state, loss = update(state, data, label)
        return float(loss)

    timing.report("msjax, native", workload, step)


if __name__ == "__main__":
    main(sys.argv[1])
