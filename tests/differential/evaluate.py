"""Run calls on whichever `mindspore` this interpreter has. As a script: evaluate.py CALLS.json RESULTS.pickle."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np

import mindspore as ms
import mindspore.numpy
import mindspore.scipy
from differential.calls import SAMPLES, normal

NAMES = {
    "ms": ms,
    "ops": ms.ops,
    "mnp": ms.numpy,
    "scipy": ms.scipy,
    "Tensor": ms.Tensor,
    "Parameter": ms.Parameter,
}


def tensors_in(result):
    if isinstance(result, (tuple, list)):
        return [leaf for part in result for leaf in tensors_in(part)]
    return [result] if isinstance(result, ms.Tensor) else [ms.Tensor(result)]


def values(call, inputs):
    return tensors_in(eval(call, {**NAMES, **{name: ms.Tensor(array) for name, array in inputs.items()}}))


def gradients(call, inputs):
    """The gradients, for the float32 inputs that `call` uses, of a fixed weighted sum of its float32 results."""
    used = compile(call, "call", "eval").co_names
    names = [name for name, array in inputs.items() if name in used and array.dtype == np.float32 and array.size]
    if not names or "Parameter" in used:
        return []

    def total(*arguments):
        scope = {**NAMES, **{name: ms.Tensor(array) for name, array in inputs.items()}, **dict(zip(names, arguments))}
        results = [result for result in tensors_in(eval(call, scope)) if result.dtype == ms.float32 and result.size]
        return tuple(result * ms.Tensor(normal(*result.shape, seed=2)) for result in results) or arguments[0] * 0

    return tensors_in(ms.grad(total, tuple(range(len(names))))(*(ms.Tensor(inputs[name]) for name in names)))


def plain(tensors):
    """Data that any version of NumPy can load."""
    arrays = [tensor.asnumpy() for tensor in tensors]
    return [(array.dtype.name, array.shape, array.tobytes()) for array in arrays]


def main(calls, results):
    ms.runtime.launch_blocking()  # otherwise one call's error is raised by a later one
    with open(results, "ab") as out:
        for call, sample, kind in json.loads(Path(calls).read_text()):
            pickle.dump(((call, sample, kind), None), out)  # what remains if the process crashes
            out.flush()
            try:
                found = plain({"values": values, "gradients": gradients}[kind](call, SAMPLES[call][sample]))
            except Exception:
                continue
            pickle.dump(((call, sample, kind), found), out)


if __name__ == "__main__":
    main(*sys.argv[1:])
