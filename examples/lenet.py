"""Train LeNet-5. This is a plain MindSpore script: it runs unchanged on MindSpore and on msjax.

python examples/lenet.py                  # the 1,797 handwritten digits that come with scikit-learn
python examples/lenet.py --data FOLDER    # MNIST or Fashion-MNIST files
"""

import argparse

import numpy as np

import mindspore as ms
import mindspore.dataset as ds
from mindspore import nn, train
from mindspore.dataset import transforms, vision


class LeNet5(nn.Cell):
    def __init__(self):
        super().__init__()
        self.features = nn.SequentialCell(
            nn.Conv2d(1, 6, 5, pad_mode="valid"),
            nn.ReLU(),
            nn.MaxPool2d(2, 2),
            nn.Conv2d(6, 16, 5, pad_mode="valid"),
            nn.ReLU(),
            nn.MaxPool2d(2, 2),
        )
        self.classifier = nn.SequentialCell(
            nn.Flatten(), nn.Dense(400, 120), nn.ReLU(), nn.Dense(120, 84), nn.ReLU(), nn.Dense(84, 10)
        )

    def construct(self, images):
        return self.classifier(self.features(images))


def bundled_digits(usage):
    """The UCI handwritten digits (Alpaydin and Kaynak); every fifth image is held out for testing."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    chosen = (np.arange(len(digits.target)) % 5 == 0) == (usage == "test")
    images = (digits.images[chosen, :, :, None] * (255 / 16)).astype(np.uint8)
    return ds.NumpySlicesDataset({"image": images, "label": digits.target[chosen]}, shuffle=usage == "train")


def batches(folder, usage, batch_size):
    rows = ds.MnistDataset(folder, usage, shuffle=usage == "train") if folder else bundled_digits(usage)
    steps = [vision.Resize((32, 32)), vision.Rescale(1 / 255, 0), vision.Normalize([0.3], [0.35]), vision.HWC2CHW()]
    rows = rows.map(steps, "image").map(transforms.TypeCast(ms.int32), "label")
    return rows.batch(batch_size, drop_remainder=usage == "train")


class Progress(train.Callback):
    def __init__(self, model, test_data, epochs):
        self.model, self.test_data, self.epochs = model, test_data, epochs

    def on_train_epoch_end(self, run_context):
        state = run_context.original_args()
        loss, accuracy = float(state.net_outputs), self.model.eval(self.test_data)["accuracy"]
        print(f"epoch {state.cur_epoch_num}/{self.epochs}: loss {loss:.4f}, test accuracy {accuracy:.2%}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", help="a folder of MNIST-format files")
    parser.add_argument("--epochs", type=int, default=10, help="the epoch to stop after")
    parser.add_argument("--batch-size", type=int, default=32)
    parser.add_argument("--save", metavar="FOLDER", help="write a checkpoint there after each epoch")
    parser.add_argument("--resume", metavar="FILE", help="go on from a checkpoint that --save wrote")
    options = parser.parse_args()

    ms.set_seed(0)
    train_data, test_data = (batches(options.data, usage, options.batch_size) for usage in ("train", "test"))
    net = LeNet5()
    optimizer = nn.Momentum(net.trainable_params(), learning_rate=0.01, momentum=0.9)
    model = train.Model(net, nn.CrossEntropyLoss(), optimizer, metrics={"accuracy"})

    callbacks, epochs_done = [Progress(model, test_data, options.epochs)], 0
    if options.resume:
        saved = ms.load_checkpoint(options.resume)
        epochs_done = int(saved.pop("epoch_num"))
        ms.load_param_into_net(optimizer, saved)  # it holds the weights as well as its own state
    if options.save:
        config = train.CheckpointConfig(train_data.get_dataset_size(), append_info=["epoch_num"])
        callbacks.append(train.ModelCheckpoint("lenet", options.save, config))
    model.train(options.epochs, train_data, callbacks=callbacks, dataset_sink_mode=True, initial_epoch=epochs_done)


if __name__ == "__main__":
    main()
