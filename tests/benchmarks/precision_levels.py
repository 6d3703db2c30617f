"""LeNet-5's test accuracy on Fashion-MNIST at each mixed-precision level, from the same weights and batches."""

import argparse
import time

import numpy as np
from thor_vs_momentum import DATA, load

import mindspore as ms
from mindspore import dataset as ds
from mindspore import nn

BATCH = 64


def lenet():
    ms.set_seed(0)
    first = {"weight_init": "HeNormal"}
    return nn.SequentialCell(
        nn.Conv2d(1, 6, 5, **first), nn.ReLU(), nn.MaxPool2d(2, 2),
        nn.Conv2d(6, 16, 5, pad_mode="valid", **first), nn.ReLU(), nn.MaxPool2d(2, 2), nn.Flatten(),
        nn.Dense(400, 120, **first), nn.ReLU(), nn.Dense(120, 84, **first), nn.ReLU(), nn.Dense(84, 10),
    )  # fmt: skip


def batches(part):
    images, labels = load(DATA, part)
    return ds.NumpySlicesDataset((np.moveaxis(images, -1, 1), labels), shuffle=False).batch(BATCH)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "runs", nargs="*", default=["O0", "O1", "O2", "O3", "auto", "O2:bfloat16"], help="LEVEL[:DTYPE]"
    )
    parser.add_argument("--epochs", type=int, default=1)
    args = parser.parse_args()
    train, test = batches("train"), batches("t10k")
    for run in args.runs:
        level, _, dtype = run.partition(":")
        net, began = lenet(), time.perf_counter()
        rates = nn.CosineDecayLR(0.0, 0.02, args.epochs * train.get_dataset_size())
        optimizer = nn.Momentum(net.trainable_params(), rates, 0.9)
        if dtype:
            net, level = ms.amp.auto_mixed_precision(net, level, getattr(ms, dtype)), "O0"
        model = ms.Model(net, nn.CrossEntropyLoss(), optimizer, {"acc"}, amp_level=level)
        model.train(args.epochs, train)
        print(f"{run}: {model.eval(test)['acc']:.2%} in {time.perf_counter() - began:.0f} s", flush=True)


if __name__ == "__main__":
    main()
