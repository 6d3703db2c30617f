"""One step of seven kinds of model, each written once for every framework.

Usage: models.py WORKLOAD torch|pynative|model|native
"""

import json
import statistics
import sys

import numpy as np
from frameworks import FRAMEWORKS

WORKLOAD, STYLE = sys.argv[1:3]
F = FRAMEWORKS[STYLE]()
rng = np.random.default_rng(0)


def unit(inputs, outputs, size, stride=1, groups=1, activation=F.relu):
    return F.sequence(F.conv(inputs, outputs, size, stride, groups), F.norm(outputs), activation())


def images(*shape):
    return rng.standard_normal(shape, np.float32)


def integers(limit, *shape):
    return rng.integers(0, limit, shape, np.int32)


def mobilenet_v2():
    layers, width = [unit(3, 32, 3, 2, activation=F.relu6)], 32
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]
    for factor, outputs, count, stride in stages:
        for index in range(count):
            wide = width * factor
            spatial = unit(wide, wide, 3, 1 if index else stride, wide, F.relu6)
            project = unit(wide, outputs, 1, activation=F.identity)
            body = F.sequence(unit(width, wide, 1, activation=F.relu6), spatial, project)
            layers.append(F.Net(lambda body, x: x + body(x), body) if index else body)
            width = outputs
    features = F.sequence(*layers, unit(320, 1280, 1, activation=F.relu6))
    return F.Net(lambda features, head, x: head(features(x).mean(F.pixels)), features, F.dense(1280, 10))


def unet(inputs=3, width=16):
    down = F.sequence(unit(inputs, width, 3), unit(width, width, 3))
    if width == 128:
        return down
    deeper = F.sequence(F.pool(2, 2), unet(width, 2 * width), F.up(2 * width, width))
    merge = F.sequence(unit(2 * width, width, 3), unit(width, width, 3))
    return F.Net(
        lambda down, deeper, merge, x: merge(F.cat([y := down(x), deeper(y)], F.channels)), down, deeper, merge
    )


def lstm():
    layers = F.embedding(5000, 128), F.lstm(128, 256, 2, batch_first=True), F.dense(256, 10)
    return F.Net(lambda words, body, head, x: head(body(words(x))[0][:, -1]), *layers)


def recommender():
    head = F.sequence(F.flatten(), F.dense(26 * 32, 256), F.relu(), F.dense(256, 10))
    return F.sequence(F.embedding(500_000, 32), head)


def classifying(net, x, y):
    step = F.trainer(net, (lambda net: net, lambda net, x, y: F.cross_entropy(net(x), y)))
    return step, F.tensor(x), F.tensor(y)


def gan():
    def grow(inputs, outputs):
        return F.sequence(F.up(inputs, outputs), F.norm(outputs), F.relu())

    shape = (-1, 128, 4, 4) if F.channels == 1 else (-1, 4, 4, 128)
    start = F.Net(lambda first, z: first(z).reshape(shape), F.dense(64, 2048))
    maker = F.sequence(start, grow(128, 64), grow(64, 32), F.up(32, 3), F.tanh())
    judge = F.sequence(unit(3, 32, 3, 2), unit(32, 64, 3, 2), unit(64, 128, 3, 2), F.flatten(), F.dense(2048, 1))

    def judge_loss(pair, real, z):
        return ((pair[1](real) - 1) ** 2 + pair[1](F.detach(pair[0](z))) ** 2).mean()

    def maker_loss(pair, real, z):
        return ((pair(z) - 1) ** 2).mean()

    step = F.trainer(F.sequence(maker, judge), (lambda pair: pair[1], judge_loss), (lambda pair: pair[0], maker_loss))
    return step, F.tensor(images(32, 3, 32, 32)), F.tensor(images(32, 64))


def decoding():
    """Thirty-two tokens, one at a time, from a two-layer LSTM language model."""

    def one_token(words, body, head, token, h, c):
        output, state = body(words(token), (h, c))
        return head(output).argmax(-1).reshape(()), state

    net = F.inference(F.Net(one_token, F.embedding(5000, 256), F.lstm(256, 256, 2), F.dense(256, 5000)))

    def run():
        token, state = 1, (F.tensor(np.zeros((2, 1, 256), np.float32)),) * 2
        for _ in range(32):
            found, state = net(F.tensor(np.array([[token]], np.int32)), *state)
            token = int(found)
        return token

    return (run,)


def batch_1():
    net, x = F.inference(mobilenet_v2()), images(1, 3, 224, 224)
    return (lambda: net(F.tensor(x)).argmax(),)


WORKLOADS = {
    "mobilenet": lambda: classifying(mobilenet_v2(), images(8, 3, 96, 96), integers(10, 8)),
    "unet": lambda: classifying(F.sequence(unet(), F.conv(16, 2, 1)), images(4, 3, 64, 64), integers(2, 4, 64, 64)),
    "lstm": lambda: classifying(lstm(), integers(5000, 32, 50), integers(10, 32)),
    "recommender": lambda: classifying(recommender(), integers(500_000, 1024, 26), integers(10, 1024)),
    "gan": gan,
    "decoding": decoding,
    "batch_1": batch_1,
}

if __name__ == "__main__":
    first, _, _, *rest = np.diff(F.repeated(*WORKLOADS[WORKLOAD]()))
    print(json.dumps({"first_step_s": round(first, 3), "ms_per_step": round(1e3 * statistics.median(rest), 3)}))
