"""Steps and seconds to 89% test accuracy on Fashion-MNIST: Momentum, native THOR and `nn.thor`.

    python tests/benchmarks/thor_vs_momentum.py --tune            # the same number of trials each, on seed 0
    python tests/benchmarks/thor_vs_momentum.py --svg curves.svg  # the tuned settings, on seeds 1 to 3
    python tests/benchmarks/thor_vs_momentum.py --quick           # the tuned settings, on seed 1

All three get the same network, initial weights and batches, momentum 0.9 and a constant rate. Seconds count training
and its compilation, not evaluation.
"""

import argparse
import gzip
import itertools
import statistics
import time
from pathlib import Path

import jax
import numpy as np
import optax
from flax import nnx

import mindspore as ms
from mindspore import nn
from msjax import optim

DATA = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
BATCH, TARGET, EVAL_EVERY, MAX_STEPS = 128, 0.89, 100, 5000
TRIALS = {
    "Momentum": [{"rate": rate} for rate in (0.05, 0.02, 0.1, 0.01)],
    "THOR": [{"rate": rate, "damping": damping} for rate in (0.01, 0.02) for damping in (3e-3, 3e-2)],
    "nn.thor": [{"rate": rate, "damping": damping} for rate in (0.005, 0.0025) for damping in (0.03, 0.1)],
}
TUNED = {
    "Momentum": {"rate": 0.05},
    "THOR": {"rate": 0.01, "damping": 3e-3},
    "nn.thor": {"rate": 0.005, "damping": 0.03},
}


def load(folder, part):
    def read(name, header):
        return np.frombuffer(
            gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes()), np.uint8, offset=header
        )

    images = read("images-idx3", 16).reshape(-1, 28, 28, 1)
    return (images.astype(np.float32) / 255 - 0.286) / 0.353, read("labels-idx1", 8).astype(np.int32)


class Net(nnx.Module):
    def __init__(self, seed):
        rngs = nnx.Rngs(seed)
        self.conv1 = nnx.Conv(1, 16, (4, 4), 2, padding="VALID", rngs=rngs)
        self.conv2 = nnx.Conv(16, 32, (3, 3), 2, padding="VALID", rngs=rngs)
        self.fc1, self.fc2 = nnx.Linear(1152, 64, rngs=rngs), nnx.Linear(64, 10, rngs=rngs)

    def __call__(self, x):
        x = nnx.relu(self.conv2(nnx.relu(self.conv1(x))))
        return self.fc2(nnx.relu(self.fc1(x.reshape(len(x), -1))))


def loss_of(net, images, labels):
    return optax.softmax_cross_entropy_with_integer_labels(net(images), labels).mean()


def native_run(seed, transform, second_order):
    """Functions for one step and for predictions."""
    graph, params = nnx.split(Net(seed))
    state = [params, transform.init(params)]

    def update(params, slots, images, labels):
        net = nnx.merge(graph, params)
        if second_order:
            loss, grads, factors = optim.value_grads_and_factors(loss_of)(net, images, labels)
            updates, slots = transform.update(grads, slots, params, factors=factors)
        else:
            loss, grads = nnx.value_and_grad(loss_of)(net, images, labels)
            updates, slots = transform.update(grads, slots, params)
        return loss, optax.apply_updates(params, updates), slots

    update, forward = jax.jit(update, donate_argnums=(0, 1)), jax.jit(lambda params, x: nnx.merge(graph, params)(x))

    def step(images, labels):
        loss, *state[:] = update(*state, images, labels)
        return loss

    return step, lambda images: np.asarray(forward(state[0], images))


def facade_run(seed, rate, damping):
    """The same for `Net` written as a Cell."""
    source = Net(seed)

    def weights(layer, *axes, shape=None):
        kernel = np.asarray(layer.kernel[...])
        moved = kernel.reshape(shape or kernel.shape).transpose(axes)
        return {"weight_init": ms.Tensor(moved.reshape(len(moved), -1) if shape else moved), "bias_init": "zeros"}

    net = nn.SequentialCell(
        nn.Conv2d(1, 16, 4, 2, "valid", has_bias=True, **weights(source.conv1, 3, 2, 0, 1)), nn.ReLU(),
        nn.Conv2d(16, 32, 3, 2, "valid", has_bias=True, **weights(source.conv2, 3, 2, 0, 1)), nn.ReLU(), nn.Flatten(),
        nn.Dense(1152, 64, **weights(source.fc1, 3, 2, 0, 1, shape=(6, 6, 32, 64))), nn.ReLU(),
        nn.Dense(64, 10, **weights(source.fc2, 1, 0)),
    )  # fmt: skip
    optimizer = nn.thor(net, ms.Tensor([rate]), ms.Tensor([damping]), 0.9, batch_size=BATCH, frequency=20)
    train = nn.TrainOneStepCell(nn.WithLossCell(net, nn.CrossEntropyLoss()), optimizer)

    def tensor(images):
        return ms.Tensor(images.reshape(-1, 1, 28, 28))

    return lambda images, labels: train(tensor(images), ms.Tensor(labels)), lambda images: net(tensor(images)).asnumpy()


def build(name, seed, rate, damping=None):
    if name == "nn.thor":
        return facade_run(seed, rate, damping)
    return native_run(seed, optim.thor(rate, damping) if name == "THOR" else optim.momentum(rate), name == "THOR")


def batches(images, labels, seed):
    rng = np.random.default_rng(seed)
    while True:
        for rows in rng.permutation(len(labels))[: len(labels) // BATCH * BATCH].reshape(-1, BATCH):
            yield images[rows], labels[rows]


def run(name, settings, seed, train, test, limit=MAX_STEPS):
    """Test accuracy every `EVAL_EVERY` steps until it reaches the target, and the seconds spent training."""
    step, predict = build(name, seed, **settings)
    feed, curve, seconds = batches(*train, seed), [], 0.0
    while len(curve) * EVAL_EVERY < limit and max(curve, default=0) < TARGET:
        began = time.perf_counter()
        loss = float([step(*batch) for batch in itertools.islice(feed, EVAL_EVERY)][-1])
        seconds += time.perf_counter() - began
        guesses = np.concatenate([predict(images).argmax(1) for images in np.split(test[0], 20)])
        curve.append(float((guesses == test[1]).mean()))
        if not np.isfinite(loss):
            break
    reached = "reached" if curve[-1] >= TARGET else f"missed (best {max(curve):.2%})"
    print(
        f"{name} {settings} seed {seed}: {reached} after {len(curve) * EVAL_EVERY} steps, {seconds:.1f} s", flush=True
    )
    return curve, seconds


def tune(name, train, test):
    """The trial that needs the fewest steps. One that is already behind the best is cut short."""
    limit, results = MAX_STEPS, []
    for settings in TRIALS[name]:
        curve, _ = run(name, settings, 0, train, test, limit)
        limit = len(curve) * EVAL_EVERY if curve[-1] >= TARGET else limit
        results.append(((curve[-1] < TARGET, len(curve) * (curve[-1] >= TARGET), -max(curve)), settings))
    return min(results, key=lambda result: result[0])[1]


def draw(curves):
    """An SVG of test accuracy by step, with a line per run."""
    last = -(-max(len(curve) for runs in curves.values() for curve in runs) * EVAL_EVERY // 500) * 500

    def point(step, accuracy):
        return round(50 + 560 * step / last, 1), round(290 - 270 * (max(accuracy, 0.8) - 0.8) / 0.1, 1)

    parts = [
        '<rect y="-20" width="640" height="355" fill="white"/>',
        '<text x="330" y="328" text-anchor="middle">steps</text>',
    ]
    parts.append('<text x="16" y="-2" font-weight="bold">Test accuracy on Fashion-MNIST, one line per seed</text>')
    parts.append(f'<text x="610" y="{point(0, TARGET)[1] - 5}" text-anchor="end">target</text>')
    for percent in range(80, 91):
        y, colour = point(0, percent / 100)[1], "#333" if percent == round(TARGET * 100) else "#e4e4e4"
        parts.append(f'<path d="M50 {y}H610" stroke="{colour}"/><text x="16" y="{y + 4}">{percent}%</text>')
    parts += [f'<text x="{point(n, 0)[0]}" y="308" text-anchor="middle">{n}</text>' for n in range(0, last + 1, 500)]
    for row, (name, colour) in enumerate(zip(curves, ("#777", "#0072b2", "#d55e00"))):
        label = "msjax.optim.thor" if name == "THOR" else name
        parts.append(f'<path d="M470 {222 + 27 * row}h24" stroke="{colour}" stroke-width="1.5"/>')
        parts.append(f'<text x="500" y="{226 + 27 * row}">{label}</text>')
        for curve in curves[name]:
            line = " ".join("{},{}".format(*point(n * EVAL_EVERY, value)) for n, value in enumerate(curve, 1))
            parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="1.5"/>')
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -20 640 355" font-family="sans-serif" font-size="12">'
    return "\n".join([head, *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", nargs="+", choices=TUNED, default=list(TUNED))
    parser.add_argument("--svg", type=Path)
    args = parser.parse_args()
    train, test = load(args.data, "train"), load(args.data, "t10k")
    if args.tune:
        print({name: tune(name, train, test) for name in args.only})
        return
    seeds = (1,) if args.quick else (1, 2, 3)
    runs = {name: [run(name, TUNED[name], seed, train, test) for seed in seeds] for name in args.only}
    for name, results in runs.items():
        steps = statistics.median(len(curve) * EVAL_EVERY for curve, _ in results)
        print(f"{name}: median {steps:.0f} steps, {statistics.median(seconds for _, seconds in results):.1f} s")
    if args.svg:
        args.svg.write_text(draw({name: [curve for curve, _ in results] for name, results in runs.items()}))


if __name__ == "__main__":
    main()
