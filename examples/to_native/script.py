"""Stage 1: a plain MindSpore script, which runs unchanged on MindSpore and on msjax.

It saves its first weights to start.ckpt, so that the other two stages can begin from the same place.
"""

from digits import batches

import mindspore as ms
from mindspore import nn, ops


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.features = nn.SequentialCell(nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2, 2))
        self.head = nn.Dense(128, 10)

    def construct(self, images):
        return self.head(self.features(images).reshape(-1, 128))


def main():
    net = Net().set_train()
    ms.save_checkpoint(net, "start.ckpt")
    optimizer = nn.Momentum(net.trainable_params(), 0.02, 0.9)

    def loss_fn(images, labels):
        return ops.cross_entropy(net(images), labels)

    for images, labels in batches():
        loss, grads = ms.value_and_grad(loss_fn, None, optimizer.parameters)(ms.Tensor(images), ms.Tensor(labels))
        optimizer(grads)
        print(f"{float(loss):.5f}")
    ms.save_checkpoint(net, "script.ckpt")


if __name__ == "__main__":
    ms.set_seed(0)
    main()
