"""Time msjax beside PyTorch, hand-written JAX and real MindSpore, one process at a time, and print Markdown tables.

Usage: compare.py [--bench FOLDER] [--mindspore PYTHON] [steps] [models] [cold]

PyTorch must be installed. `steps` needs the folder with steps_mindspore.py, steps_torch.py and steps_jax.py. Without
`--mindspore`, its columns are left out. Every run starts from an empty compile cache, except the "again" columns.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECONDS_ALLOWED = 60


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


def show(*cells):
    print("| " + " | ".join("-" if c is None else f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |")


def header(*names):
    print()
    show(*names)
    show(*["---"] * len(names))


def ratio(theirs, ours):
    return f"{theirs / ours:.2f}x" if theirs and ours else None


def steps():
    peers = ["MindSpore graph", "PyTorch", "JAX"]
    memory = ["Peak MB", "PyTorch's peak MB"]
    header("ms per step", *peers, "PyNative", "Graph", "Native", "Over PyTorch", "First step, s", "Again, s", *memory)
    for name in ("tiny", "mlp", "lenet", "encoder", "resnet18"):
        script = options.bench / "steps_mindspore.py"
        real = run(script, name, "graph", python=options.mindspore) if options.mindspore else {}
        torch, jax = run(options.bench / "steps_torch.py", name, "eager"), run(options.bench / "steps_jax.py", name)
        with tempfile.TemporaryDirectory() as cache:
            eager, graph, again = (run(script, name, style, cache=cache) for style in ("pynative", "graph", "graph"))
        times = [r.get("ms_per_step") for r in (real, torch, jax, eager, graph, run(HERE / "steps_native.py", name))]
        starts = graph["first_step_s"], again["first_step_s"]
        show(name, *times, ratio(times[1], max(times[3:5])), *starts, again["peak_mb"], torch.get("peak_mb"))


def models():
    header("ms per step", "PyTorch", "PyNative", "Model", "Native", "Over PyTorch", "First step, s")
    for name in ("mobilenet", "unet", "lstm", "recommender", "gan", "decoding", "batch_1"):
        results = [run(HERE / "models.py", name, style) for style in ("torch", "pynative", "model", "native")]
        times = [result.get("ms_per_step") for result in results]
        show(name, *times, ratio(times[0], all(times) and max(times[1:])), results[1].get("first_step_s"))


def cold():
    header("Seconds in all", "MindSpore PyNative", "msjax", "Over MindSpore")
    for name in ("import", "small_reads", "lengths", "lstm_lengths", "decoding"):
        real = run(HERE / "cold_code.py", name, python=options.mindspore) if options.mindspore else {}
        times = real.get("seconds"), run(HERE / "cold_code.py", name).get("seconds")
        show(name, *times, ratio(*times))


if __name__ == "__main__":
    tables = {"steps": steps, "models": models, "cold": cold}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bench", type=lambda path: Path(path).resolve(), default=HERE.parents[2] / "shared" / "bench")
    parser.add_argument("--mindspore", metavar="PYTHON", help="an interpreter that has real MindSpore")
    parser.add_argument("tables", nargs="*", default=list(tables))
    options = parser.parse_args()
    for table in options.tables:
        tables[table]()
