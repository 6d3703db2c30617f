"""The few words in which `models.py` is written, for each framework. Images come in channels-first."""

import functools
import time

import numpy as np

RATE, MOMENTUM = 1e-3, 0.9


def _function_module(base):
    class Net(base):
        """`function(*layers, *inputs)` as a module."""

        def __init__(self, function, *layers):
            super().__init__()
            self.function, self.count = function, len(layers)
            for index, layer in enumerate(layers):
                setattr(self, f"layer{index}", layer)

        def construct(self, *inputs):
            return self.function(*(getattr(self, f"layer{index}") for index in range(self.count)), *inputs)

        forward = construct
        if base.__module__.startswith("flax"):
            __call__ = construct

    return Net


class _Objects:
    """What PyTorch and MindSpore spell alike."""

    channels, pixels = 1, (2, 3)

    def __init__(self, nn, base):
        self.nn, self.Net = nn, _function_module(base)
        self.norm, self.pool, self.flatten, self.embedding = nn.BatchNorm2d, nn.MaxPool2d, nn.Flatten, nn.Embedding
        self.relu, self.relu6, self.tanh, self.identity, self.lstm = nn.ReLU, nn.ReLU6, nn.Tanh, nn.Identity, nn.LSTM
        self.cross_entropy = nn.CrossEntropyLoss()

    def trainer(self, whole, *parts_and_losses):
        """A step that trains each part of `whole` in turn on its `loss(whole, *inputs)`, and gives the losses' sum."""
        steps = [self._step(part(whole), functools.partial(loss, whole)) for part, loss in parts_and_losses]
        return lambda *inputs: functools.reduce(lambda a, b: a + b, [step(*inputs) for step in steps])

    def repeated(self, step, *inputs):
        """The moment before the first call of `step(*inputs)`, and that after each, for three seconds."""
        moments = [time.perf_counter()]
        while not _enough(moments):
            float(step(*inputs))
            moments.append(time.perf_counter())
        return moments


def _enough(moments):
    return len(moments) >= 8 and moments[-1] > moments[1] + 3


class Torch(_Objects):
    def __init__(self):
        import torch

        super().__init__(torch.nn, torch.nn.Module)
        self.torch, self.sequence, self.dense, self.cat = torch, torch.nn.Sequential, torch.nn.Linear, torch.cat
        self.detach = torch.detach

    def tensor(self, array):
        return self.torch.from_numpy(array.astype(np.int64) if array.dtype == np.int32 else array)

    def conv(self, inputs, outputs, size, stride=1, groups=1):
        return self.nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)

    def up(self, inputs, outputs):
        return self.nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False)

    def _step(self, part, loss):
        optimizer = self.torch.optim.SGD(part.parameters(), RATE, MOMENTUM)

        def step(*inputs):
            optimizer.zero_grad()
            (value := loss(*inputs)).backward()
            optimizer.step()
            return value.detach()

        return step

    def inference(self, net):
        return self.torch.no_grad()(net.eval())


class PyNative(_Objects):
    def __init__(self):
        import mindspore as ms

        super().__init__(ms.nn, ms.nn.Cell)
        self.ms, self.sequence, self.dense, self.cat = ms, ms.nn.SequentialCell, ms.nn.Dense, ms.ops.cat
        self.tensor, self.detach = ms.Tensor, ms.ops.stop_gradient

    def conv(self, inputs, outputs, size, stride=1, groups=1):
        return self.nn.Conv2d(inputs, outputs, size, stride, "pad", size // 2, group=groups)

    def up(self, inputs, outputs):
        return self.nn.Conv2dTranspose(inputs, outputs, 4, 2, "pad", 1)

    def _step(self, part, loss):
        optimizer = self.nn.Momentum(part.set_train().trainable_params(), RATE, MOMENTUM)
        gradient = self.ms.value_and_grad(loss, None, optimizer.parameters)

        def step(*inputs):
            value, gradients = gradient(*inputs)
            optimizer(gradients)
            return value

        return step

    def inference(self, net):
        return net.set_train(False)


class Model(PyNative):
    """`Model.train` over a dataset, on `TrainOneStepCell`s, and `Model.predict`."""

    def trainer(self, whole, *parts_and_losses):
        def cell(part, loss):
            optimizer = self.nn.Momentum(part(whole).trainable_params(), RATE, MOMENTUM)
            return self.nn.TrainOneStepCell(self.Net(loss, whole), optimizer)

        cells = [cell(*pair) for pair in parts_and_losses]
        both = self.Net(lambda first, second, *inputs: first(*inputs) + second(*inputs), *cells)
        return self.ms.Model(cells[0] if len(cells) == 1 else both)

    def repeated(self, step, *inputs):
        if not isinstance(step, self.ms.Model):
            return super().repeated(step, *inputs)
        moments = [time.perf_counter()]

        class Clock(self.ms.Callback):
            def on_train_step_end(self, context):
                float(context.original_args().net_outputs)
                moments.append(time.perf_counter())
                if _enough(moments):
                    context.request_stop()

        rows = [tuple(x.asnumpy() for x in inputs)] * 10_000
        step.train(1, self.ms.dataset.GeneratorDataset(rows, ["x", "y"], shuffle=False), Clock())
        return moments

    def inference(self, net):
        return self.ms.Model(net).predict


class Native(_Objects):
    channels, pixels = 3, (1, 2)

    def __init__(self):
        import jax
        from flax import nnx

        from msjax import nn, ops, optim, train

        self.nnx, self.nn, self.optim, self.train, self.jnp = nnx, nn, optim, train, jax.numpy
        self.rngs, self.Net = nnx.Rngs(0), _function_module(nnx.Module)
        self.sequence, self.flatten, self.cat = nn.SequentialCell, nn.Flatten, jax.numpy.concatenate
        self.dense, self.embedding, self.lstm = (
            functools.partial(layer, rngs=self.rngs) for layer in (nn.Dense, nn.Embedding, nn.LSTM)
        )
        self.norm, self.pool = (functools.partial(c, channels_last=True) for c in (nn.BatchNorm2d, nn.MaxPool2d))
        self.relu, self.relu6, self.tanh, self.identity = (
            lambda function=function: function for function in (nnx.relu, nnx.relu6, nnx.tanh, nnx.identity)
        )
        self.cross_entropy = lambda logits, labels: ops.cross_entropy(logits.reshape(labels.size, -1), labels.ravel())
        self.detach, self.inference = jax.lax.stop_gradient, train.make_predict

    def tensor(self, array):
        return self.jnp.asarray(array.transpose(0, 2, 3, 1) if array.ndim == 4 else array)

    def conv(self, inputs, outputs, size, stride=1, groups=1):
        geometry = size, stride, "pad", size // 2
        return self.nn.Conv2d(inputs, outputs, *geometry, group=groups, channels_last=True, rngs=self.rngs)

    def up(self, inputs, outputs):
        return self.nn.Conv2dTranspose(inputs, outputs, 4, 2, "pad", 1, channels_last=True, rngs=self.rngs)

    def trainer(self, whole, *parts_and_losses):
        steps, states = [], []
        for part, loss in parts_and_losses:
            path = next(path for path, module in self.nnx.iter_modules(whole) if module is part(whole))
            step, state = self.train.make_step(
                whole,
                loss,
                self.optim.momentum(RATE, MOMENTUM),
                wrt=lambda where, _, path=path: where[: len(path)] == path,
                donate=len(parts_and_losses) == 1,  # two parts read each other's weights
            )
            steps.append(step)
            states.append(state)

        def run(*inputs):
            losses = []
            for index, step in enumerate(steps):
                state, other = states[index], states[index - 1]
                state = state if other is state else state._replace(variables=state.variables | other.params)
                states[index], loss = step(state, *inputs)
                losses.append(float(loss))
            return sum(losses)

        return run


FRAMEWORKS = {"torch": Torch, "pynative": PyNative, "model": Model, "native": Native}
