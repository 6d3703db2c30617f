import argparse
import collections
import os
import subprocess
import sys

import numpy as np
import pytest

import mindspore as ms
from conftest import ROOT
from export.networks import assert_same
from export.torch_files import View, save, tensor
from mindspore import nn
from msjax.checkpoint import CheckpointError, read_pytorch, write_safetensors

# PyTorch's name and shape for each parameter of `Net`.
ENTRIES = {
    "words.embedding_table": ("words.weight", (5, 4)),
    "body.0.weight": ("body.0.weight", (3, 4, 2)),
    "body.1.moving_mean": ("body.1.running_mean", (3,)),
    "body.1.moving_variance": ("body.1.running_var", (3,)),
    "body.1.gamma": ("body.1.weight", (3,)),
    "body.1.beta": ("body.1.bias", (3,)),
    "norm.gamma": ("norm.weight", (3,)),
    "norm.beta": ("norm.bias", (3,)),
}


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.words, self.norm = nn.Embedding(5, 4), nn.LayerNorm((3,))
        self.body = nn.SequentialCell(nn.Conv1d(4, 3, 2), nn.BatchNorm1d(3))


@pytest.fixture
def state():
    rng = np.random.default_rng(0)
    arrays = {name: rng.normal(size=shape).astype(np.float32) for name, shape in ENTRIES.values()}
    return arrays | {"body.1.num_batches_tracked": np.array(7)}


def values(net):
    return {name: parameter.asnumpy() for name, parameter in net.parameters_dict().items()}


@pytest.mark.parametrize("form", ["safetensors", {}, {"legacy": True}, {"protocol": 4}], ids=str)
def test_entries_reach_their_parameters(form, state, tmp_path):
    net, path = Net(), tmp_path / "weights"
    if form == "safetensors":
        write_safetensors(path, state)
    else:
        tensors = collections.OrderedDict((f"module.{name}", tensor(array)) for name, array in state.items())
        save({"args": argparse.Namespace(tags={1}), "state_dict": tensors, "optimizer": {0: [1.5]}}, path, **form)
    assert ms.load_pytorch_weights(net, path, strict=True).complete
    loaded = values(net)
    assert_same(loaded, {name: state[key].reshape(loaded[name].shape) for name, (key, _) in ENTRIES.items()})


def test_what_does_not_match_is_reported(state):
    state |= {"head.weight": state.pop("norm.bias"), "words.weight": np.zeros((4, 5), np.float32)}
    before = values(net := Net())
    with pytest.raises(ValueError, match=r"norm\.beta"):
        ms.load_pytorch_weights(net, state, strict=True)
    assert_same(values(net), before)
    report = ms.load_pytorch_weights(net, state)
    assert (report.missing, list(report.mismatched)) == (["norm.beta"], ["words.embedding_table"])
    assert report.unused == ["head.weight"]
    assert not ms.load_pytorch_weights(net, state, rename=lambda name: name.replace("head.weight", "norm.bias")).missing


@pytest.mark.parametrize("legacy", [False, True])
def test_views_are_read_and_checked(legacy, tmp_path):
    flat, path = np.arange(12, dtype=np.float16), tmp_path / "views.pth"
    save({"ema": {"turned": View(flat, 2, (2, 3), (1, 4)), "flat": View(flat, 0, (12,), (1,))}}, path, legacy=legacy)
    assert_same(read_pytorch(path, "ema"), {"turned": flat.reshape(3, 4).T[2:], "flat": flat})
    with pytest.raises(CheckpointError, match=r"no state dict.*ema"):
        read_pytorch(path)
    save({"long": View(flat, 1, (12,), (1,))}, path, legacy=legacy)
    with pytest.raises(CheckpointError, match=r"views\.pth.*more bytes"):
        read_pytorch(path)


def test_code_in_a_file_never_runs(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    save({"payload": Payload(), "x": tensor(np.ones(2, np.float32))}, tmp_path / "a.pth")
    assert list(read_pytorch(tmp_path / "a.pth")) == ["x"]
    assert not (tmp_path / "ran").exists()


def test_the_command(state, tmp_path):
    (tmp_path / "model.py").write_text("from mindspore import nn\ndef make(n): return nn.LayerNorm((n,))")
    write_safetensors(tmp_path / "in.safetensors", state)
    command = [sys.executable, "-m", "msjax", "convert", "in.safetensors", "out.ckpt", "--net", "model.py:make"]

    def convert(*options):
        arguments, environment = [*command, "--args", '{"n": 3}', *options], os.environ | {"PYTHONPATH": str(ROOT)}
        return subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True)

    refused = convert()
    assert refused.returncode == 1 and "not in the file: gamma" in refused.stderr
    assert not (tmp_path / "out.ckpt").exists()
    assert convert("--rename", r"^norm\.", "").returncode == 0
    assert_same(ms.load_checkpoint(tmp_path / "out.ckpt"), {"gamma": state["norm.weight"], "beta": state["norm.bias"]})
