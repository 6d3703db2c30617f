"""Times one training step of the recurrent, Transformer and CTC layers. It also runs under real MindSpore."""

import statistics
import time

import numpy as np

import mindspore as ms
from mindspore import Tensor, nn, ops

STEPS, BATCH, WIDTH = 64, 32, 128


def ctc(outputs):
    targets = Tensor(np.arange(BATCH * 12).reshape(BATCH, 12) % 50 + 1, ms.int32)
    lengths = [Tensor([n] * BATCH, ms.int32) for n in (STEPS, 12)]
    return nn.CTCLoss()(ops.log_softmax(outputs), targets, *lengths)


def energy(outputs):
    return (outputs * outputs).mean()


def time_steps(name, layer, loss_of):
    x = Tensor(np.random.default_rng(0).standard_normal((STEPS, BATCH, WIDTH)), ms.float32)
    optimizer = nn.SGD(layer.set_train().trainable_params(), 0.01)

    def forward():
        outputs = layer(x)
        return loss_of(outputs[0] if isinstance(outputs, tuple) else outputs)

    gradient, times = ms.value_and_grad(forward, None, optimizer.parameters), []
    for _ in range(12):
        start = time.perf_counter()
        loss, gradients = gradient()
        optimizer(gradients)
        loss.asnumpy()
        times.append(time.perf_counter() - start)
    print(f"{name}: first step {times[0]:.2f} s, then {1e3 * statistics.median(times[2:]):.1f} ms")


if __name__ == "__main__":
    time_steps("LSTM", nn.LSTM(WIDTH, WIDTH, num_layers=2, bidirectional=True), energy)
    time_steps("GRU", nn.GRU(WIDTH, WIDTH), energy)
    time_steps("TransformerEncoderLayer", nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH), energy)
    time_steps("Dense with CTCLoss", nn.Dense(WIDTH, 51), ctc)
