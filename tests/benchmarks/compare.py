"""Time msjax beside PyTorch, hand-written JAX and real MindSpore, one process at a time, and print Markdown tables.

Usage: compare.py [--bench FOLDER] [--mindspore PYTHON] [steps] [starts] [models] [cold] [long] [--workloads NAME...]

PyTorch must be installed. `steps` and `starts` need the folder with steps_mindspore.py, steps_torch.py and
steps_jax.py. Without `--mindspore`, its columns are left out. A first step starts from an empty compile cache, unless
it is "from the cache". On a GPU, name the workloads resnet50, bert and encoder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS_ALLOWED = 180


def run(script, *arguments, python=sys.executable, cache=None):
    """The last line of the script's output, as JSON, with its peak memory; empty if it failed or timed out."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as output:
        environment = {**os.environ, "MSJAX_CACHE_DIR": cache or scratch}
        paths = [str(options.bench), os.environ.get("PYTHONPATH", "") if python == sys.executable else ""]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        command = ["timeout", str(SECONDS_ALLOWED), python, script, *arguments]
        process = subprocess.Popen(command, cwd=scratch, env=environment, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        return {} if status else {**json.loads(output.readlines()[-1]), "peak_mb": usage.ru_maxrss >> 10}


def better_of_two(script, *arguments, **keywords):
    """The first run's figures, with the lower of the two step times: a shared machine has slow spells."""
    with tempfile.TemporaryDirectory() as cache:
        runs = [run(script, *arguments, **keywords, cache=cache) for _ in range(2)]
    return {**runs[0], "ms_per_step": min(found["ms_per_step"] for found in runs)} if all(runs) else {}


def show(*cells):
    print("| " + " | ".join("-" if c is None else f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |")


def header(*names):
    print()
    show(*names)
    show(*["---"] * len(names))


def ratio(theirs, ours):
    return f"{theirs / ours:.2f}x" if theirs and ours else None


def steps():
    header("ms per step", "MindSpore graph", "PyTorch", "JAX", "PyNative", "Graph", "Native", "Over PyTorch")
    for name in options.workloads:
        script = options.bench / "steps_mindspore.py"
        real = better_of_two(script, name, "graph", python=options.mindspore) if options.mindspore else {}
        torch, jax = (
            better_of_two(options.bench / "steps_torch.py", name, "eager"),
            better_of_two(options.bench / "steps_jax.py", name),
        )
        ours = (
            better_of_two(script, name, "pynative"),
            better_of_two(script, name, "graph"),
            better_of_two(HERE / "steps_native.py", name),
        )
        times = [result.get("ms_per_step") for result in (real, torch, jax, *ours)]
        show(name, *times, ratio(times[1], all(times[3:5]) and max(times[3:5])))


def starts():
    header("", "First step, s", "From the cache, s", "Peak MB", "From the cache, MB", "PyTorch's peak MB")
    for name in options.workloads:
        with tempfile.TemporaryDirectory() as cache:
            runs = [run(options.bench / "steps_mindspore.py", name, "pynative", cache=cache) for _ in range(2)]
        torch = run(options.bench / "steps_torch.py", name, "eager")
        show(name, *(r.get("first_step_s") for r in runs), *(r.get("peak_mb") for r in (*runs, torch)))


def models():
    header("ms per step", "PyTorch", "PyNative", "Model", "Native", "Over PyTorch", "First step, s")
    for name in ("mobilenet", "unet", "lstm", "recommender", "gan", "decoding", "batch_1"):
        results = [better_of_two(HERE / "models.py", name, style) for style in ("torch", "pynative", "model", "native")]
        times = [result.get("ms_per_step") for result in results]
        show(name, *times, ratio(times[0], all(times) and max(times[1:])), results[1].get("first_step_s"))


def cold():
    header("Seconds in all", "MindSpore PyNative", "msjax", "Over MindSpore")
    for name in ("import", "small_reads", "lengths", "lstm_lengths", "decoding"):
        real = run(HERE / "cold_code.py", name, python=options.mindspore) if options.mindspore else {}
        times = real.get("seconds"), run(HERE / "cold_code.py", name).get("seconds")
        show(name, *times, ratio(*times))


def long():
    header("Operators in a step", "First step, s", "Later steps, µs per operator")
    found = run(HERE / "long_steps.py")
    for operators in filter(str.isdigit, found):
        show(operators, found[operators][0], 1e6 * found[operators][1] / int(operators))


if __name__ == "__main__":
    tables = {"steps": steps, "starts": starts, "models": models, "cold": cold, "long": long}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bench", type=lambda path: Path(path).resolve(), default=HERE.parents[2] / "shared" / "bench")
    parser.add_argument("--mindspore", metavar="PYTHON", help="an interpreter that has real MindSpore")
    parser.add_argument("--workloads", nargs="+", default=["tiny", "mlp", "lenet", "encoder", "resnet18"])
    parser.add_argument("tables", nargs="*", default=list(tables))
    options = parser.parse_args()
    for table in options.tables:
        tables[table]()
