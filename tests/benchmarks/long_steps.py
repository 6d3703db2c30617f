"""A training step of up to 50,000 operators: a Python loop over time steps. Prints seconds as JSON.

Usage: long_steps.py
"""

import json
import time

import numpy as np

import mindspore as ms
from mindspore import nn, ops

OPERATORS_PER_ROUND = 5


class Unrolled(nn.Cell):
    def __init__(self):
        super().__init__()
        self.mix = nn.Dense(16, 16)

    def construct(self, x):
        state = x[0]
        for index in range(len(x)):
            state = ops.tanh(self.mix(state) * 0.5 + x[index])
        return state.sum()


def seconds_per_step(operators):
    """Of the first step, and the least of three later ones."""
    net, x = Unrolled(), ms.Tensor(np.ones((operators // OPERATORS_PER_ROUND, 4, 16), np.float32))
    step, times = nn.TrainOneStepCell(net, nn.SGD(net.trainable_params())), []
    for _ in range(4):
        started = time.perf_counter()
        step(x).asnumpy()
        times.append(time.perf_counter() - started)
    return times[0], min(times[1:])


if __name__ == "__main__":
    print(json.dumps({operators: seconds_per_step(operators) for operators in (500, 5_000, 50_000)}))
