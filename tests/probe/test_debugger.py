import json
import math
import types
import zlib

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from mindspore.ops import exp
from msprobe import mindspore as msprobe

X = np.array([[1, 2, 3], [-1, 0, 1]], np.float32)
W = np.array([[0.5, -0.25, 0.125], [-0.75, 0.5, 0.25]], np.float32)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc = nn.Dense(3, 2, weight_init=Tensor(W), bias_init=0.25)
        self.relu, self.mul = nn.ReLU(), ops.Mul()

    def construct(self, x):
        y = self.relu(self.fc(x))
        return ops.tanh(self.mul(y, 0.5)) + y


def run(debugger, steps=1):
    net = Net()
    gradient = ms.grad(lambda x: net(x).sum(), None, net.trainable_params())
    for _ in range(steps):
        debugger.start(net)
        gradient(Tensor(X))
        debugger.stop()
        debugger.step()


def assert_describes(record, array):
    assert record["shape"] == list(array.shape)
    found = [record[key] for key in ("Max", "Min", "Mean", "Norm")]
    np.testing.assert_allclose(found, [array.max(), array.min(), array.mean(), np.linalg.norm(array)], 1e-5, 1e-7)


def test_entries_statistics_structure_and_stacks(new_debugger, load):
    run(new_debugger(level="mix"))
    entries = load()
    assert list(entries) == """
        Primitive.shape_op.Shape.0.forward Primitive.matmul.MatMul.0.forward Primitive.bias_add.BiasAdd.0.forward
        Cell.fc.Dense.forward.0 Primitive.relu.ReLU.0.forward Cell.relu.ReLU.forward.0 Primitive.mul.Mul.0.forward
        Functional.tanh.0.forward Tensor.__add__.0.forward Tensor.sum.0.forward Tensor.sum.0.backward
        Tensor.__add__.0.backward Functional.tanh.0.backward Primitive.mul.Mul.0.backward Primitive.relu.ReLU.0.backward
        Cell.relu.ReLU.backward.0 Primitive.bias_add.BiasAdd.0.backward Primitive.matmul.MatMul.0.backward
        Cell.fc.Dense.parameters_grad.0 Cell.fc.Dense.backward.0""".split()  # fmt: skip # noqa: SIM905
    z = X @ W.T + 0.25
    through_tanh = 0.5 / np.cosh(0.5 * np.maximum(z, 0)) ** 2
    of_z = (1 + through_tanh) * (z > 0)
    assert_describes(entries["Primitive.matmul.MatMul.0.forward"]["output"][0], X @ W.T)
    assert_describes(entries["Cell.fc.Dense.forward.0"]["parameters"]["weight"], W)
    assert_describes(entries["Primitive.mul.Mul.0.backward"]["output"][0], through_tanh)  # its share alone
    assert_describes(entries["Cell.relu.ReLU.backward.0"]["input"][0], 1 + through_tanh)
    assert_describes(entries["Primitive.bias_add.BiasAdd.0.backward"]["output"][0], of_z.sum(0))
    assert_describes(entries["Cell.fc.Dense.parameters_grad.0"]["weight"][0], of_z.T @ X)
    assert entries["Cell.fc.Dense.backward.0"]["output"] == [None]
    assert entries["Primitive.mul.Mul.0.forward"]["input_args"][1] == {"type": "float", "value": 0.5}
    parents = load("construct")
    assert parents["Primitive.matmul.MatMul.0.backward"] == "Cell.fc.Dense.backward.0"
    assert parents["Functional.tanh.0.forward"] is None
    frames = next(frames for names, frames in load("stack").values() if "Functional.tanh.0.forward" in names)
    assert frames[0].startswith(f"File {__file__}, line") and "ops.tanh(" in frames[0]


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ({"list": ["tanh"]}, ["Functional.tanh.0.forward", "Functional.tanh.0.backward"]),
        ({"list": ["tanh"], "data_mode": ["backward"]}, ["Functional.tanh.0.backward"]),
        (
            {"scope": ["Tensor.sum.0.forward", "Tensor.__add__.0.backward"]},
            ["Tensor.sum.0.forward", "Tensor.sum.0.backward", "Tensor.__add__.0.backward"],
        ),
        (
            {"scope": ["Cell.relu.ReLU.forward.0", "Cell.relu.ReLU.forward.0"]},
            ["Primitive.relu.ReLU.0.forward", "Cell.relu.ReLU.forward.0"],
        ),
    ],
)
def test_selection(new_debugger, load, section, expected):
    run(new_debugger(level="mix", statistics=section))
    assert list(load()) == expected


def test_tasks_and_modes(new_debugger, load, tmp_path):
    run(new_debugger("tensor", task="tensor", level="L0", tensor={"data_mode": ["output"]}))
    assert list(load(name="tensor")["Cell.fc.Dense.forward.0"]) == ["output"]
    (saved,) = tmp_path.glob("tensor/step0/proc*/dump_tensor_data/Cell.fc.Dense.forward.0.output.0.npy")
    np.testing.assert_array_equal(np.load(saved), X @ W.T + 0.25)
    run(new_debugger("md5", level="L0", statistics={"summary_mode": "md5", "tensor_list": ["relu"]}))
    entries = load(name="md5")
    first = entries["Cell.fc.Dense.forward.0"]["input_args"][0]
    assert first["md5"] == f"{zlib.crc32(X.tobytes()):08x}" and "data_name" not in first
    assert "data_name" in entries["Cell.relu.ReLU.forward.0"]["output"][0]
    run(new_debugger("xor", level="L0", extra_info=False, statistics={"summary_mode": "xor"}))
    words = X.ravel().view("<u8").tolist()
    checksum = load(name="xor")["Cell.fc.Dense.forward.0"]["input_args"][0]["xor"]
    assert int(checksum, 16) == words[0] ^ words[1] ^ words[2] and not list(tmp_path.glob("xor/*/*/stack.json"))
    run(new_debugger("structure", task="structure", level="L0"))
    assert load(name="structure") == {} and len(load("construct", name="structure")) == 4


def test_steps_ranks_and_the_banner(new_debugger, tmp_path, capsys):
    before = dict(vars(ops)), dict(vars(Tensor)), dict(vars(nn.Cell))
    run(new_debugger(step=["1-2"]), steps=5)
    assert sorted(path.name for path in (tmp_path / "dump").iterdir()) == ["step1", "step2"]
    banner = [line.split("[INFO] ")[1] for line in capsys.readouterr().out.splitlines()[-3:]]
    assert banner == ["*" * 76, "*" + "msprobe ends successfully.".center(74) + "*", "*" * 76]
    assert before == (vars(ops), vars(Tensor), vars(nn.Cell))  # nothing is left to pay for
    debugger = new_debugger("ranks", rank=[1])
    debugger.set_init_step(7)
    for rank in (0, 1):
        debugger.start(rank_id=rank)
        debugger.step()
    assert [str(path.relative_to(tmp_path)) for path in tmp_path.glob("ranks/*/*")] == ["ranks/step8/rank1"]


def test_overflow_check_keeps_only_the_first_overflows(new_debugger, load, capsys):
    debugger = new_debugger(task="overflow_check", overflow_check={"overflow_nums": 2})
    large = np.zeros((64, 4096), np.float32)
    large[7, 9] = -1
    debugger.start()
    ops.abs(ops.neg(ops.sqrt(ops.relu(Tensor(X)).sum() * Tensor(large))))
    debugger.step()
    entries = load()
    assert list(entries) == ["Functional.sqrt.0.forward", "Functional.neg.0.forward"]
    assert math.isnan(entries["Functional.sqrt.0.forward"]["output"][0]["Max"])
    assert "data_name" in entries["Functional.sqrt.0.forward"]["input_args"][0]
    debugger.start()
    assert "ends successfully" in capsys.readouterr().out


def test_kinds_of_value_and_api(new_debugger, load):
    debugger = new_debugger()
    library = types.SimpleNamespace(__name__="library", twice=lambda x: ops.add(x, x))
    debugger.register_custom_api(library, "twice")
    x = Tensor(X)
    debugger.start()
    mint.nn.functional.relu(mint.add(x, x)).astype(ms.bfloat16)
    x.add_(1)
    library.twice(x > 1)
    ops.cat([x[:0], x], axis=0)
    ops.conj(Tensor(np.array([3 + 4j], np.complex64)))
    assert ms.vmap(ops.sin)(x).shape == X.shape
    debugger.stop()
    entries = load()
    assert list(entries)[:3] == ["Mint.add.0.forward", "MintFunctional.relu.0.forward", "Tensor.to.0.forward"]
    assert entries["Tensor.to.0.forward"]["input_args"][1] == {"type": "mindspore.dtype", "value": "BFloat16"}
    assert entries["Tensor.to.0.forward"]["output"][0]["Norm"] == 7.75  # the root of 60 in bfloat16
    assert_describes(entries["Tensor.add_.0.forward"]["input_args"][0], X)
    assert_describes(entries["Tensor.add_.0.forward"]["output"][0], X + 1)
    flags = {"type": "mindspore.Tensor", "dtype": "Bool", "shape": [2, 3], "Max": True, "Min": False}
    assert entries["library.twice.0.forward"]["input_args"] == [flags] and "Functional.add.0.forward" not in entries
    assert entries["Functional.cat.0.forward"]["input_args"][0][0]["Max"] is None
    assert entries["Functional.conj.0.forward"]["output"][0]["Max"] == 5
    debugger.restore_custom_api(library, "twice")
    debugger.start()
    library.twice(x)
    debugger.stop()
    assert list(load())[-1] == "Functional.add.0.forward"


def test_functions_held_from_before_the_start_and_token_ranges(new_debugger, load):
    class Held(nn.Cell):
        def __init__(self):
            super().__init__()
            self.act = ops.sigmoid

        def construct(self, x):
            return self.act(exp(x))

    debugger, net = new_debugger(), Held()
    debugger.start([net], token_range=[1, 1])
    for scale in range(3):
        net(Tensor(X * scale))
    debugger.stop()
    assert list(load()) == ["Functional.exp.0.forward", "Functional.sigmoid.0.forward"]
    assert_describes(load()["Functional.exp.0.forward"]["input_args"][0], X)
    assert net.act is ops.sigmoid and exp is ops.exp


def test_save(new_debugger, load, tmp_path):
    debugger = new_debugger(level="debug", task="tensor")

    def loss(x):
        y = x * 2
        debugger.save({"y": y, "n": 3}, "../hidden")
        msprobe.save(tmp_path / "plain", "both", [x, y])
        return (msprobe.save_grad(tmp_path / "plain", "y", y) ** 2).sum()

    ms.grad(loss)(Tensor(X))
    debugger.step()
    entries = load("debug")
    assert_describes(entries["../hidden.0.debug"]["y"], 2 * X)
    assert_describes(entries["../hidden_grad.0.debug"]["y"], 4 * X)
    assert entries["../hidden.0.debug"]["n"] == {"type": "int", "value": 3}
    assert len(list(tmp_path.glob("dump/step0/*/dump_tensor_data/*.npy"))) == 2
    (gradient,) = tmp_path.glob("plain/step0/rank0/y_grad_float32_*.npy")
    np.testing.assert_array_equal(np.load(gradient), 4 * X)
    msprobe.step()
    msprobe.save(tmp_path / "plain", "x", Tensor(X))
    assert len(list(tmp_path.glob("plain/step1/rank0/x_float32_*.npy"))) == 1


class Busy(nn.Cell):
    """Shared cells, a residual, dropout, a write through a view and recomputation."""

    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2d(4, 4, 3, has_bias=True), nn.BatchNorm2d(4)
        self.head = nn.SequentialCell(
            nn.MaxPool2d(2, 2), nn.Flatten(), nn.Dropout(p=0.3), nn.Dense(36, 3, activation="gelu")
        )
        self.norm.recompute()

    def construct(self, x):
        y = self.conv(ops.relu(self.norm(self.conv(x)))) + x
        y[0].mul_(2)
        return self.head(y)


@pytest.mark.parametrize("amp_level", ["O0", "O2"])
def test_dumping_changes_no_result(new_debugger, load, amp_level):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((8, 4, 6, 6), np.float32), rng.integers(0, 3, 8, np.int32)

    def train(callbacks):
        ms.set_seed(0)
        net = Busy()
        optimizer = nn.Momentum(net.trainable_params(), 0.05, 0.9)
        model = ms.Model(net, nn.CrossEntropyLoss(), optimizer, amp_level=amp_level)
        model.train(1, ms.dataset.NumpySlicesDataset(rows, shuffle=False).batch(4), callbacks)
        return [parameter.asnumpy() for parameter in net.get_parameters()]

    plain = train([])
    dumped = train([msprobe.MsprobeInitStep(), msprobe.MsprobeStep(new_debugger(level="mix"))])
    for a, b in zip(plain, dumped):
        np.testing.assert_array_equal(a, b)
    assert sum(".conv.Conv2d." in name for name in load(step=1)) == 5


def test_a_dumped_step_is_one_program(new_debugger, compiles):
    debugger = new_debugger(level="mix", statistics={"list": ["Cell", "Mul"]})
    before = compiles()
    run(debugger, steps=3)
    assert compiles() - before <= 1


def test_seed_all_repeats_and_removes_dropout(run_script):
    source = """
        import json, random, numpy as np
        from mindspore import nn, ops, mint
        from msprobe.mindspore import seed_all
        draws = []
        for _ in range(2):
            seed_all(5, rm_dropout=True)
            draws.append([random.random(), np.random.rand(), ops.rand(1).item()])
        x = ops.ones(50)
        kept = [nn.Dropout(p=0.5).set_train()(x), ops.dropout(x), ops.Dropout()(x)[0], mint.nn.Dropout().set_train()(x)]
        print(json.dumps([draws[0] == draws[1], [y.tolist() == x.tolist() for y in kept]]))
        """
    assert json.loads(run_script(source).stdout) == [True, [True] * 4]


def test_real_mindspore_is_refused(run_script, tmp_path):
    (tmp_path / "mindspore").mkdir()
    (tmp_path / "mindspore" / "__init__.py").touch()
    assert "msjax run" in run_script("import msprobe.mindspore", check=False).stderr.splitlines()[-1]


def test_large_integers_keep_their_extremes(new_debugger, load):
    debugger = new_debugger(level="debug")
    debugger.save(ms.Tensor([2**24 + 1, -(2**31) + 1], ms.int32), "ids")
    debugger.stop()
    assert [load("debug")["ids.0.debug"][key] for key in ("Max", "Min")] == [2**24 + 1, -(2**31) + 1]


def test_a_failed_write_leaves_no_partial_dump(new_debugger, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("no space")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        run(new_debugger(level="L0"))
    assert not list(tmp_path.rglob("dump.json*"))
