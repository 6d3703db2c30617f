import numpy as np
import onnx
import onnxruntime
import pytest
from scipy import special

import mindspore as ms
from export.networks import Apply, assert_same, build, sample
from mindspore import nn, ops
from msjax.export import ExportError


def names(entries):
    return [entry.name for entry in entries]


def dims(value):
    return [dim.dim_param or dim.dim_value for dim in value.type.tensor_type.shape.dim]


def test_names_and_operators(tmp_path):
    net = Apply(
        lambda x, conv, dense: dense(conv(x).flatten(start_dim=1)), nn.Conv2d(1, 2, 3, has_bias=True), nn.Dense(8, 2)
    )
    ms.export(net, sample((3, 1, 2, 2)), file_name=tmp_path / "net", file_format="ONNX")
    onnx.checker.check_model(model := onnx.load(tmp_path / "net.onnx"), full_check=True)
    assert [(x.name, dims(x)) for x in model.graph.input] == [("x", [3, 1, 2, 2])]
    assert names(model.graph.initializer) == names(net.get_parameters())
    assert [node.op_type for node in model.graph.node] == ["Conv", "Flatten", "Gemm", "Identity"]


@pytest.mark.parametrize(
    ("options", "initializers"), [({"export_params": False}, 0), ({"keep_initializers_as_inputs": True}, 2)]
)
def test_parameters_as_inputs(options, initializers, tmp_path):
    net, x, path = nn.Dense(4, 2), sample((2, 3, 4)), tmp_path / "net.onnx"
    ms.onnx.export(net, x, file_name=path, input_names=["in"], output_names=["out"], **options)
    graph = onnx.load(path).graph
    assert (names(graph.input), len(graph.initializer)) == (["in", "weight", "bias"], initializers)
    feeds = {"in": x.asnumpy(), "weight": net.weight.asnumpy() * 2, "bias": net.bias.asnumpy() * 2}
    assert_same(onnxruntime.InferenceSession(path).run(["out"], feeds), net(x) * 2)


@pytest.mark.parametrize(
    ("name", "axes", "shapes"),
    [
        ("lenet", [0], [(1, 1, 32, 32)]),
        ("resnet", {0: "batch", 2: "height", 3: "width"}, [(1, 3, 47, 64)]),
        ("transformer", {0: "batch", 1: "length"}, [(1, 8), (9, 3)]),
        ("lstm", {0: "batch", 1: "length"}, [(1, 1, 6), (5, 30, 6)]),
    ],
)
def test_dynamic_axes(name, axes, shapes, tmp_path):
    (net, x), path = build(name), tmp_path / "net.onnx"
    ms.onnx.export(net, x, file_name=path, input_names=["x"], dynamic_axes={"x": axes})
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    for x in map(sample, shapes):
        assert_same(session.run(None, {"x": x.asnumpy()}), net(x))


def test_open_axes_of_an_input_are_dynamic(tmp_path):
    net = Apply(lambda x: (x + ops.ones(x.shape))[:, 1:].sum() / x.shape[0])
    ms.export(net, ms.Tensor(shape=[None, None, 2], dtype=ms.float32), file_name=tmp_path / "net", file_format="ONNX")
    x = sample((3, 5, 2))
    assert dims(onnx.load(tmp_path / "net.onnx").graph.input[0]) == ["batch", "x_1", 2]
    assert_same(onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"x": x.asnumpy()}), net(x))


@pytest.mark.parametrize(
    "function",
    [lambda x: x[: len(x) // 2], lambda x: sum(x.unbind()), lambda x: x.reshape(24), lambda x: x * len(x) ** 0.5],
)
def test_an_axis_that_cannot_be_dynamic_is_refused(function, tmp_path):
    with pytest.raises(ExportError, match="batch"):
        ms.onnx.export(Apply(function), sample((4, 3, 2)), file_name=tmp_path / "net", dynamic_axes={"x": {0: "batch"}})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options", [{"input_names": ["a", "b"]}, {"output_names": ["weight"]}, {"dynamic_axes": {"typo": [0]}}]
)
def test_wrong_names_are_refused(options, tmp_path):
    with pytest.raises(ValueError, match="name"):
        ms.onnx.export(nn.Dense(4, 2), sample((2, 3, 4)), file_name=tmp_path / "net", **options)


@pytest.mark.parametrize(
    ("function", "reference", "dtype", "tolerance"),
    [
        (ops.log1p, np.log1p, "f8", 1e-14),
        (lambda x: ops.atan2(x[:, None], x), lambda x: np.arctan2(x[:, None], x), "f4", 1e-6),
    ],
)
def test_composed_functions_keep_their_digits_and_signs(function, reference, dtype, tolerance, tmp_path):
    x = np.array([0.0, -0.0, 1e-20, 9e-3, -9e-3, -0.5, 7], dtype)
    ms.export(Apply(function), ms.Tensor(x), file_name=tmp_path / "net", file_format="ONNX")
    (found,) = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"x": x})
    np.testing.assert_allclose(found, reference(x), rtol=tolerance)


@pytest.mark.parametrize(("dtype", "end", "tolerance"), [(np.float32, 9, 2e-5), (np.float64, 25, 1e-12)])
def test_erfc_keeps_its_digits_in_the_tail(tmp_path, dtype, end, tolerance):
    x = np.append(np.linspace(-5, end, 200), [0, np.inf, -np.inf]).astype(dtype)
    ms.export(Apply(ops.erfc), ms.Tensor(x), file_name=tmp_path / "net", file_format="ONNX")
    (found,) = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"x": x})
    np.testing.assert_allclose(found, special.erfc(x.astype(np.float64)), tolerance)
