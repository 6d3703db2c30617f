"""Stage 3: the same model in Flax NNX, without `mindspore`. Run script.py first."""

from digits import batches
from flax import nnx

from msjax import checkpoint, nn, ops, optim, train


class Net(nnx.Module):
    def __init__(self, rngs):
        self.features = nn.SequentialCell(
            nn.Conv2d(1, 8, 3, rngs=rngs), nn.BatchNorm2d(8), nnx.relu, nn.MaxPool2d(2, 2)
        )
        self.head = nn.Dense(128, 10, rngs=rngs)

    def __call__(self, images):
        return self.head(self.features(images).reshape(-1, 128))


def loss_fn(net, images, labels):
    return ops.cross_entropy(net(images), labels)


net = checkpoint.load_into(Net(nnx.Rngs(0)), "start.ckpt")
step, state = train.make_step(net, loss_fn, optim.momentum(0.02, 0.9))
for images, labels in batches():
    state, loss = step(state, images, labels)
    print(f"{loss:.5f}")
train.update_model(net, state)
checkpoint.save("native.ckpt", net)
