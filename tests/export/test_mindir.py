import re

import numpy as np
import pytest

import mindspore as ms
from export.networks import assert_same, sample
from mindspore import nn, ops
from mindspore._export import interpreter
from msjax.export.mindir import MindIRError, schema
from msjax.export.mindir.writer import MindIRWriter


@pytest.fixture
def path(tmp_path):
    net = nn.SequentialCell(nn.Conv2d(2, 3, 1), nn.BatchNorm2d(3), nn.Flatten(), nn.Dense(12, 2))
    ms.export(net, sample((2, 2, 2, 2)), file_name=tmp_path / "net", file_format="MINDIR")
    return tmp_path / "net.mindir"


def test_a_graph_cell_has_the_parameters_and_gradients_of_its_network(tmp_path):
    net = nn.SequentialCell(nn.Conv2d(1, 2, 1), nn.BatchNorm2d(2), nn.ReLU(), nn.Flatten(), nn.Dense(8, 2))
    x = sample((2, 1, 2, 2))
    ms.export(net, x, file_name=tmp_path / "net", file_format="MINDIR")
    cell, other_batch = nn.GraphCell(ms.load(tmp_path / "net.mindir")), sample((3, 1, 2, 2))
    assert [p.name for p in cell.trainable_params()] == [p.name for p in net.trainable_params()]
    assert_same(*(ms.grad(each, None, each.trainable_params())(other_batch) for each in (cell, net)))


def test_fine_tuning_changes_one_cell_and_survives_a_checkpoint(path):
    graph, x, y = ms.load(path), sample((4, 2, 2, 2)), ops.ones((4, 2))
    cell, untouched = nn.GraphCell(graph), nn.GraphCell(graph)(x).asnumpy()
    step = nn.TrainOneStepCell(nn.WithLossCell(cell, nn.MSELoss()), nn.Adam(cell.trainable_params(), 0.05))
    losses = [float(step(x, y)) for _ in range(30)]
    assert losses[-1] < losses[0] / 10
    assert_same(nn.GraphCell(graph)(x), untouched)
    ms.save_checkpoint(cell, path.with_suffix(".ckpt"))
    assert_same(nn.GraphCell(graph, ms.load_checkpoint(path.with_suffix(".ckpt")))(x), cell(x))
    with pytest.raises(ValueError, match=r"3\.bias"):
        nn.GraphCell(graph, {"3.bias": ops.ones(3)})


def test_operators_that_only_mindspore_writes(tmp_path):
    writer, kind = MindIRWriter(), np.zeros((2, 3), np.float32)
    writer.graph.input.add(name="g:x").tensor.add(dims=kind.shape, data_type=schema.FLOAT)
    writer.graph.node.add(output=["u"], op_type="Constant").attribute.add(type=schema.STATE_TOKEN)
    doubled = writer.call("Muls", kind, writer.apply("Load", kind, "g:x", "u"), 2)
    token = writer.apply("UpdateState", kind, "u", writer.call("InplaceAddExt", kind, doubled, "g:x", 3, "u"))
    summed = writer.call("SumExt", kind, writer.call("TransposeView", kind, doubled, (1, 0), token), (1,), False, 44)
    writer.graph.output.add(name=writer.apply("Depend", kind, summed, token))
    ms.save_mindir(writer.model, tmp_path / "g")
    assert_same(nn.GraphCell(ms.load(tmp_path / "g.mindir"))(ms.Tensor(kind + 1)), np.full(3, 10.0))


X = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
INTERNAL_CALLS = [
    ("AddScalar", (X, 2, 3), X + 6), ("SubScalar", (X, 2, 3), X - 6), ("InplaceSubScalar", (X, 2, 3), X - 6),
    ("InplaceSubExt", (X, X, 2), -X), ("InplaceMul", (X, X), X * X), ("InplaceDiv", (X, X), X / X),
    ("InplaceClampTensor", (X, X + 1, X + 2), X + 1), ("ClampTensor", (X, X - 2, X - 1), X - 1),
    ("InplaceFillTensor", (X, np.array(1, "f4")), X / X), ("PowTensorScalar", (X, 2), X * X),
    ("MaskedFill", (X, X > 2, np.array(0, "f4")), X * (X <= 2)), ("SelectV2", (X > 2, X, X * 0), X * (X > 2)),
    ("InplaceMaskedFillTensor", (X, X > 2, np.array(0, "f4")), X * (X <= 2)), ("RemainderScalarTensor", (7, X), 7 % X),
    ("RemainderTensorTensor", (X + 3, X), 3 % X), ("SliceExt", (X, -1, 0, 3, 2), X[:, ::2]),
    ("SliceExtView", (X, 0, 1, 9, 1), X[1:]), ("Narrow", (X, 1, 1, 2), X[:, 1:]), ("View", (X, (-1,)), X.ravel()),
    ("Chunk", (X, 2, 0), (X[:1], X[1:])), ("SplitTensor", (X, 2, 1), (X[:, :2], X[:, 2:])),
    ("Ones", ((2,), 34), np.ones(2, "i4")), ("Zeros", ((2,), 43), np.zeros(2, "f4")), ("ScalarFloorDiv", (7, 2), 3),
]  # fmt: skip


@pytest.mark.parametrize(("operator", "operands", "expected"), INTERNAL_CALLS, ids=[row[0] for row in INTERNAL_CALLS])
def test_internal_operators_leave_the_constants_alone(operator, operands, expected, tmp_path):
    writer = MindIRWriter()
    writer.graph.output.add(name=writer.call(operator, X, *operands))
    ms.save_mindir(writer.model, tmp_path / "g")
    cell = nn.GraphCell(ms.load(tmp_path / "g.mindir"))
    assert_same([cell(), cell()], [expected] * 2)


def test_editing_keeps_the_rest(path):
    x, model = sample((2, 2, 2, 2)), ms.load_mindir(path)
    model.user_info["owner"] = "tests"
    ms.save_mindir(model, edited := path.with_stem("edited"))
    assert dict(ms.load_mindir(edited).user_info) == {"owner": "tests"}
    assert_same(*(nn.GraphCell(ms.load(file))(x) for file in (path, edited)))


def external(location, **span):
    def edit(model):
        model.graph.parameter[0].external_data.MergeFrom(
            type(model.graph.parameter[0].external_data)(location=location, **{"length": 24, **span})
        )

    return edit


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda model: model.Clear(), "no graph"),
        (lambda model: model.ClearField("primitives"), "does not define"),
        (lambda model: model.graph.parameter[0].dims.append(1 << 50), "24 bytes"),
        (lambda model: model.graph.node[-1].input.append("absent"), "lacks an input"),
        (lambda model: model.functions.add(), "straight-line"),
        (lambda model: setattr(model.primitives[0], "op_type", "Unheard"), "Unheard.*no mapping"),
        (lambda model: setattr(model.primitives[0], "op_type", "TensorDump"), "TensorDump.*no mapping"),
        (external("../outside"), "outside its folder"),
        (external("link"), "outside its folder"),
        (external("absent"), "missing"),
        (external("data", length=1 << 50), "more bytes"),
        (external("data", offset=-1), "more bytes"),
    ],
)
def test_a_bad_file_is_named(path, edit, reason):
    (folder := path.parent / "folder").mkdir()
    for data in (folder / "data", path.parent / "outside"):
        data.write_bytes(bytes(24))
    (folder / "link").symlink_to(path.parent / "outside")
    edit(model := ms.load_mindir(path))
    ms.save_mindir(model, bad := folder / "bad.mindir")
    with pytest.raises(MindIRError, match=f"{re.escape(str(bad))}.*{reason}"):
        ms.load(bad)


def test_an_attribute_of_the_wrong_type_is_named(tmp_path):
    writer = MindIRWriter()
    writer.graph.output.add(name=writer.apply("Conv2D", X, X, X, pad_mode=1.5))
    ms.save_mindir(writer.model, tmp_path / "g")
    with pytest.raises(MindIRError, match=r"g\.mindir.*'Conv2D' is not valid"):
        ms.load(tmp_path / "g.mindir")


def test_an_onnx_file_is_not_taken_for_mindir(tmp_path):
    ms.export(nn.Dense(4, 2), sample((2, 3, 4)), file_name=tmp_path / "net", file_format="ONNX")
    with pytest.raises(MindIRError, match=r"net\.mindir"):
        ms.load((tmp_path / "net.onnx").rename(tmp_path / "net.mindir"))


def test_a_file_reaches_no_operator_with_outside_effects():
    effects = ("Custom", "Print", "TensorDump", "HookBackward", "InsertGradientOf", "Map", "HyperMap", "Partial",
               "GradOperation", "ScalarSummary", "AllReduce", "Send", "Primitive", "__class__", "ops")  # fmt: skip
    assert not any(map(interpreter._is_known, effects))
