"""What statistics at level L1 add to a ResNet-18 training step (16 images of 32x32), and what is left afterwards.

Usage: probe_overhead.py [STEPS]
"""

import json
import statistics
import sys
import tempfile
import time

import numpy as np

import mindspore as ms
from mindspore import nn, ops
from msprobe.mindspore import PrecisionDebugger

WARM_UP = 3


def conv_bn(cin, cout, size, stride):
    conv = nn.Conv2d(cin, cout, size, stride, pad_mode="pad", padding=size // 2)
    return nn.SequentialCell(conv, nn.BatchNorm2d(cout))


class Block(nn.Cell):
    def __init__(self, cin, cout, stride):
        super().__init__()
        self.first, self.second = conv_bn(cin, cout, 3, stride), conv_bn(cout, cout, 3, 1)
        self.project = conv_bn(cin, cout, 1, stride) if stride > 1 else nn.Identity()

    def construct(self, x):
        return ops.relu(self.second(ops.relu(self.first(x))) + self.project(x))


class ResNet18(nn.Cell):
    def __init__(self):
        super().__init__()
        layers, cin = [conv_bn(3, 64, 3, 1), nn.ReLU()], 64
        for cout, stride in ((64, 1), (128, 2), (256, 2), (512, 2)):
            layers += [Block(cin, cout, stride), Block(cout, cout, 1)]
            cin = cout
        self.body, self.head = nn.SequentialCell(layers), nn.Dense(512, 10)

    def construct(self, x):
        return self.head(self.body(x).mean((2, 3)))


def main(steps=20):
    ms.set_seed(0)
    rng, net = np.random.default_rng(0), ResNet18().set_train()
    batch = ms.Tensor(rng.standard_normal((16, 3, 32, 32), np.float32)), ms.Tensor(rng.integers(0, 10, 16, np.int32))
    optimizer = nn.Momentum(net.trainable_params(), 0.01, 0.9)
    with_loss = nn.WithLossCell(net, nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean"))
    grad_fn = ms.value_and_grad(with_loss, None, optimizer.parameters)

    def plain():
        loss, grads = grad_fn(*batch)
        optimizer(grads)
        loss.asnumpy()

    def debugged():
        PrecisionDebugger.start(net)
        plain()
        PrecisionDebugger.stop()
        PrecisionDebugger.step()

    def milliseconds(step):
        start = time.perf_counter()
        step()
        return 1000 * (time.perf_counter() - start)

    def against_plain():
        """The two take turns, so that a busy machine slows both alike."""
        times = [(milliseconds(plain), milliseconds(debugged)) for _ in range(WARM_UP + steps)]
        base, other = (statistics.median(column) for column in zip(*times[WARM_UP:]))
        return {
            "plain_ms": round(base, 1),
            "ms": round(other, 1),
            "ratio": round(other / base, 2),
            "first_ms": round(times[0][1]),
        }

    with tempfile.TemporaryDirectory() as folder:
        PrecisionDebugger(dump_path=folder, level="L1", step=[f"0-{WARM_UP + steps - 1}"])
        print(json.dumps({"dumping": against_plain(), "afterwards": against_plain()}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
