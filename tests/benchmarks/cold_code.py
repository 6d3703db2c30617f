"""Code that compiling cannot pay for. It runs on real MindSpore and on msjax, and prints seconds as JSON.

Usage: cold_code.py import|lengths|lstm_lengths|decoding|small_reads
"""

import json
import sys
import time

started = time.perf_counter()
import numpy as np  # noqa: E402

import mindspore as ms  # noqa: E402
from mindspore import nn, ops  # noqa: E402

import_seconds = time.perf_counter() - started
rng = np.random.default_rng(0)


class Classifier(nn.Cell):
    def __init__(self, body):
        super().__init__()
        self.words, self.body, self.head = nn.Embedding(1000, 64), body, nn.Dense(64, 10)

    def construct(self, tokens):
        features = self.body(self.words(tokens))
        return self.head((features[0] if isinstance(features, tuple) else features).mean(1))


def encoder():
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(64, 4, 256, 0.0, batch_first=True), 2)


def train_on_lengths(body):
    net = Classifier(body).set_train()
    optimizer = nn.Momentum(net.trainable_params(), 0.01, 0.9)
    gradient = ms.value_and_grad(nn.WithLossCell(net, nn.CrossEntropyLoss()), None, optimizer.parameters)
    for length in range(10, 110):
        tokens, labels = rng.integers(0, 1000, (8, length), np.int32), rng.integers(0, 10, 8, np.int32)
        loss, gradients = gradient(ms.Tensor(tokens), ms.Tensor(labels))
        optimizer(gradients)
        loss.asnumpy()


def decoding():
    net, tokens = Classifier(encoder()), [1]
    for _ in range(100):
        tokens.append(int(net(ms.Tensor([tokens], ms.int32)).argmax()))


def small_reads():
    x = ms.Tensor(np.ones(8, np.float32))
    for _ in range(20000):
        x = ops.tanh(x * 1.01 + 0.1)
        float(x.sum())


WORKLOADS = {
    "import": lambda: None,
    "lengths": lambda: train_on_lengths(encoder()),
    "lstm_lengths": lambda: train_on_lengths(nn.LSTM(64, 64, batch_first=True)),
    "decoding": decoding,
    "small_reads": small_reads,
}

if __name__ == "__main__":
    started = time.perf_counter()
    WORKLOADS[sys.argv[1]]()
    print(json.dumps({"seconds": import_seconds if sys.argv[1] == "import" else time.perf_counter() - started}))
