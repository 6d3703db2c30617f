"""Our operators beside real MindSpore's, whose interpreter MSJAX_ORACLE_PYTHON names.

What real MindSpore refuses or cannot run on a CPU is not compared, nor are gradients that it gives as NaN or infinite.
"""

import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest

from differential import evaluate
from differential.calls import SAMPLES
from differential.known import DIFFERENCES

ORACLE = os.environ.get("MSJAX_ORACLE_PYTHON")
pytestmark = pytest.mark.skipif(not ORACLE, reason="MSJAX_ORACLE_PYTHON does not name an interpreter with MindSpore")
KINDS = {"values": evaluate.values, "gradients": evaluate.gradients}
TOLERANCES = {"float16": 1e-2, "float64": 1e-6}


def load(path):
    found = {}
    with open(path, "rb") as file:
        while file.peek(1):
            key, result = pickle.load(file)
            found[key] = result
    return found


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oracle")
    calls, results = folder / "calls.json", folder / "results.pickle"
    results.touch()
    wanted = [(call, sample, kind) for call, samples in SAMPLES.items() for sample in samples for kind in KINDS]
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    found = {}
    while left := [key for key in wanted if key not in found]:  # some inputs crash it, so it may need restarting
        calls.write_text(json.dumps(left))
        command = [ORACLE, "-m", "differential.evaluate", calls, results]
        finished = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
        found = load(results)
        assert left[0] in found, finished.stderr
    return found


def compare(ours, theirs, kind):
    assert [(array.dtype.name, array.shape) for array in ours] == [part[:2] for part in theirs]
    for array, (dtype, shape, data) in zip(ours, theirs):
        expected = np.frombuffer(data, dtype).reshape(shape)
        compared = np.isfinite(expected) if kind == "gradients" else np.ones(shape, bool)
        tolerance = TOLERANCES.get(dtype, 2e-4) if array.dtype.kind in "fc" else 0
        np.testing.assert_allclose(array[compared], expected[compared], rtol=tolerance, atol=tolerance / 10)


@pytest.mark.parametrize("call", SAMPLES)
def test_same_results(call, oracle):
    excused = DIFFERENCES.get(call, ())
    recorded = {
        (sample, kind): function(call, inputs)
        for sample, inputs in SAMPLES[call].items()
        for kind, function in KINDS.items()
        if oracle[call, sample, "values"]
        and oracle[call, sample, kind]
        and not {sample, kind, f"{sample} {kind}"} & set(excused)
    }
    if not recorded:
        pytest.skip("nothing that MindSpore runs on a CPU is left to compare")
    for (sample, kind), tensors in recorded.items():
        try:
            compare([tensor.asnumpy() for tensor in tensors], oracle[call, sample, kind], kind)
        except AssertionError as error:
            pytest.fail(f"{kind} differ on the sample {sample!r}: {error}")
