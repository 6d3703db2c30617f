"""Samples per second through input pipelines, beside real MindSpore.

    python tests/benchmarks/pipelines.py --mindspore /path/to/its/python

Each pipeline runs in a fresh process, one at a time, with two workers. A rate is the median of five epochs.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
PIPELINES = ("generator", "mnist", "cifar", "jpeg")
EPOCHS, WORKERS = 5, {"num_parallel_workers": 2}


def write_files(folder):
    rng = np.random.default_rng(0)
    for name, header, size in (("images-idx3", (2051, 20000, 28, 28), 784), ("labels-idx1", (2049, 20000), 1)):
        values = rng.integers(0, 10 if size == 1 else 256, 20000 * size, np.uint8)
        (folder / f"train-{name}-ubyte").write_bytes(np.array(header, ">u4").tobytes() + values.tobytes())
    (folder / "data_batch_1.bin").write_bytes(rng.integers(0, 10, 10000 * 3073, np.uint8).tobytes())
    for number in range(512):
        (path := folder / "photos" / str(number % 4) / f"{number}.jpg").parent.mkdir(parents=True, exist_ok=True)
        blotches = Image.fromarray(rng.integers(0, 256, (48, 64, 3), np.uint8))
        blotches.resize((500, 375), Image.Resampling.BICUBIC).save(path, quality=90)


def build(name, folder):
    import mindspore.dataset as ds
    from mindspore import int32
    from mindspore.dataset import transforms, vision

    if name == "generator":
        features = np.random.default_rng(0).standard_normal((20000, 64), np.float32)
        return ds.GeneratorDataset([(row, np.int32(0)) for row in features], ["data", "label"]).batch(64)
    finish = [vision.RandomHorizontalFlip(), vision.Normalize([120.0] * 3, [60.0] * 3), vision.HWC2CHW()]
    if name == "jpeg":
        photos = ds.ImageFolderDataset(f"{folder}/photos", **WORKERS)
        return photos.map([vision.RandomCropDecodeResize(224), *finish], "image", **WORKERS).batch(32)
    if name == "cifar":
        source, steps = ds.Cifar10Dataset(folder, "train", **WORKERS), [vision.RandomCrop(32, 4), *finish]
    else:
        source = ds.MnistDataset(folder, "train", **WORKERS)
        steps = [vision.Resize(32), vision.Rescale(1 / 255, 0), vision.Normalize([0.1], [0.3]), vision.HWC2CHW()]
    return source.map(steps, "image", **WORKERS).map(transforms.TypeCast(int32), "label", **WORKERS).batch(64)


def measure(name, folder):
    iterator, rates = build(name, folder).create_tuple_iterator(num_epochs=EPOCHS), []
    for _ in range(EPOCHS):
        began = time.perf_counter()
        rates.append(sum(len(row[0].asnumpy()) for row in iterator) / (time.perf_counter() - began))
    return statistics.median(rates)


def rate_in(python, search_path, name, folder):
    command = [python, __file__, "--measure", name, folder]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, search_path))}
    return float(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout.split()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mindspore", help="the Python of an environment that has real MindSpore")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        return print(measure(*arguments.measure))
    print("| Pipeline | msjax, samples/s | MindSpore, samples/s | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        for name in PIPELINES:
            ours = rate_in(sys.executable, [ROOT, ROOT / "compat"], name, folder)
            theirs = rate_in(arguments.mindspore, [], name, folder) if arguments.mindspore else float("nan")
            print(f"| {name} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
