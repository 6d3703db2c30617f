"""One step of seven kinds of model, each written once for MindSpore's API and for PyTorch.

Usage: models.py WORKLOAD pynative|model|torch
"""

import json
import statistics
import sys
import time

import numpy as np

WORKLOAD, STYLE = sys.argv[1:3]
rng = np.random.default_rng(0)

if STYLE == "torch":
    import torch
    from torch import nn

    Module, Sequence, Dense, tensor, cat = nn.Module, nn.Sequential, nn.Linear, torch.from_numpy, torch.cat

    def conv(inputs, outputs, size, stride=1, groups=1):
        return nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)

    def up(inputs, outputs):
        return nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False)

    def trainer(net, loss):
        optimizer = torch.optim.SGD(net.parameters(), 1e-3, 0.9)

        def step(*inputs):
            optimizer.zero_grad()
            (value := loss(*inputs)).backward()
            optimizer.step()
            return value.detach()

        return step

    def inference(net):
        return torch.no_grad()(net.eval())

else:
    import mindspore as ms
    from mindspore import nn

    Module, Sequence, Dense, tensor, cat = nn.Cell, nn.SequentialCell, nn.Dense, ms.Tensor, ms.ops.cat

    def conv(inputs, outputs, size, stride=1, groups=1):
        return nn.Conv2d(inputs, outputs, size, stride, "pad", size // 2, group=groups)

    def up(inputs, outputs):
        return nn.Conv2dTranspose(inputs, outputs, 4, 2, "pad", 1)

    def trainer(net, loss):
        optimizer = nn.Momentum(net.set_train().trainable_params(), 1e-3, 0.9)
        gradient = ms.value_and_grad(loss, None, optimizer.parameters)

        def step(*inputs):
            value, gradients = gradient(*inputs)
            optimizer(gradients)
            return value

        return step

    def inference(net):
        return net.set_train(False)


class Net(Module):
    """`function(*layers, *inputs)` as a module."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.count = function, len(layers)
        for index, layer in enumerate(layers):
            setattr(self, f"layer{index}", layer)

    def construct(self, *inputs):
        return self.function(*(getattr(self, f"layer{index}") for index in range(self.count)), *inputs)

    forward = construct


def unit(inputs, outputs, size, stride=1, groups=1, activation=nn.ReLU):
    return Sequence(conv(inputs, outputs, size, stride, groups), nn.BatchNorm2d(outputs), activation())


def images(*shape):
    return rng.standard_normal(shape, np.float32)


def integers(limit, *shape):
    return rng.integers(0, limit, shape, np.int64 if STYLE == "torch" else np.int32)


def mobilenet_v2():
    layers, width = [unit(3, 32, 3, 2, activation=nn.ReLU6)], 32
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]
    for factor, outputs, count, stride in stages:
        for index in range(count):
            wide = width * factor
            spatial = unit(wide, wide, 3, 1 if index else stride, wide, nn.ReLU6)
            project = unit(wide, outputs, 1, activation=nn.Identity)
            body = Sequence(unit(width, wide, 1, activation=nn.ReLU6), spatial, project)
            layers.append(Net(lambda body, x: x + body(x), body) if index else body)
            width = outputs
    features = Sequence(*layers, unit(320, 1280, 1, activation=nn.ReLU6))
    return Net(lambda features, head, x: head(features(x).mean((2, 3))), features, Dense(1280, 10))


def unet(inputs=3, width=16):
    down = Sequence(unit(inputs, width, 3), unit(width, width, 3))
    if width == 128:
        return down
    deeper = Sequence(nn.MaxPool2d(2, 2), unet(width, 2 * width), up(2 * width, width))
    merge = Sequence(unit(2 * width, width, 3), unit(width, width, 3))
    return Net(lambda down, deeper, merge, x: merge(cat([y := down(x), deeper(y)], 1)), down, deeper, merge)


def lstm():
    layers = nn.Embedding(5000, 128), nn.LSTM(128, 256, 2, batch_first=True), Dense(256, 10)
    return Net(lambda words, body, head, x: head(body(words(x))[0][:, -1]), *layers)


def recommender():
    head = Sequence(nn.Flatten(), Dense(26 * 32, 256), nn.ReLU(), Dense(256, 10))
    return Sequence(nn.Embedding(500_000, 32), head)


def gan():
    def grow(inputs, outputs):
        return Sequence(up(inputs, outputs), nn.BatchNorm2d(outputs), nn.ReLU())

    start = Net(lambda first, z: first(z).reshape(-1, 128, 4, 4), Dense(64, 2048))
    maker = Sequence(start, grow(128, 64), grow(64, 32), up(32, 3), nn.Tanh())
    judge = Sequence(unit(3, 32, 3, 2), unit(32, 64, 3, 2), unit(64, 128, 3, 2), nn.Flatten(), Dense(2048, 1))
    train_judge = trainer(judge, lambda real, fake: ((judge(real) - 1) ** 2 + judge(fake) ** 2).mean())
    train_maker = trainer(maker, lambda z: ((judge(maker(z)) - 1) ** 2).mean())
    real, z = tensor(images(32, 3, 32, 32)), tensor(images(32, 64))
    return lambda: float(train_judge(real, maker(z).detach()) + train_maker(z))


def decoding():
    """Thirty-two tokens, one at a time, from a two-layer LSTM language model."""

    def one_token(words, body, head, token, state):
        output, state = body(words(token), state)
        return head(output).argmax(-1), state

    net = inference(Net(one_token, nn.Embedding(5000, 256), nn.LSTM(256, 256, 2), Dense(256, 5000)))

    def run():
        token, state = 1, (tensor(np.zeros((2, 1, 256), np.float32)),) * 2
        for _ in range(32):
            found, state = net(tensor(np.array([[token]])), state)
            token = int(found)

    return run


def batch_1():
    net, x = inference(mobilenet_v2()), images(1, 3, 224, 224)
    return lambda: int(net(tensor(x)).argmax())


CLASSIFIERS = {
    "mobilenet": lambda: (mobilenet_v2(), images(8, 3, 96, 96), integers(10, 8)),
    "unet": lambda: (Sequence(unet(), conv(16, 2, 1)), images(4, 3, 64, 64), integers(2, 4, 64, 64)),
    "lstm": lambda: (lstm(), integers(5000, 32, 50), integers(10, 32)),
    "recommender": lambda: (recommender(), integers(500_000, 1024, 26), integers(10, 1024)),
}


def timed(step):
    moments, stop = [time.perf_counter()], None
    while len(moments) < 8 or moments[-1] < stop:
        step()
        moments.append(time.perf_counter())
        stop = stop or moments[-1] + 3
    return moments


def timed_model(net, x, y):
    moments = [time.perf_counter()]

    class Clock(ms.Callback):
        def on_train_step_end(self, context):
            float(context.original_args().net_outputs)
            moments.append(time.perf_counter())
            if len(moments) >= 8 and moments[-1] > moments[1] + 3:
                context.request_stop()

    data = ms.dataset.GeneratorDataset([(x, y)] * 10_000, ["x", "y"], shuffle=False)
    ms.Model(net, nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), 1e-3, 0.9)).train(1, data, Clock())
    return moments


def measure():
    if WORKLOAD not in CLASSIFIERS:
        return timed({"gan": gan, "decoding": decoding, "batch_1": batch_1}[WORKLOAD]())
    net, x, y = CLASSIFIERS[WORKLOAD]()
    if STYLE == "model":
        return timed_model(net, x, y)
    loss, x, y = nn.CrossEntropyLoss(), tensor(x), tensor(y)
    step = trainer(net, lambda x, y: loss(net(x), y))
    return timed(lambda: float(step(x, y)))


if __name__ == "__main__":
    first, _, _, *rest = np.diff(measure())
    print(json.dumps({"first_step_s": round(first, 3), "ms_per_step": round(1e3 * statistics.median(rest), 3)}))
