"""What real projects do that their framework's manual does not describe."""

import cv2
import numpy as np
import pytest

import mindspore as ms
from mindspore import nn, ops
from mindspore.dataset import vision


def test_numpy_1_names_and_printing():
    assert np.zeros(1, np.float).dtype == np.float64 and np.zeros(1, np.int).dtype.kind == "i"
    assert -np.Inf == np.NINF and np.product([2, 3]) == 6 and np.asscalar(np.array([4])) == 4
    assert np.asfarray([1]).dtype == np.float64 and np.in1d([[1, 2]], [2]).tolist() == [False, True]
    assert str({"acc": np.float64(0.5)}) == "{'acc': 0.5}"


@pytest.mark.parametrize("to_pil", [False, True])
def test_decode_takes_signed_bytes(to_pil):
    image = np.full((3, 3, 3), 200, np.uint8)
    np.testing.assert_array_equal(vision.Decode(to_pil)(cv2.imencode(".png", image)[1].view(np.int8)), image)


def test_string_columns_are_tensors_in_1x(run_script):
    source = """
        import mindspore.dataset as ds
        print(next(iter(ds.NumpySlicesDataset({"name": ["a.jpg"]})))[0].asnumpy())
    """
    assert run_script(source, MSJAX_API="1.x").stdout.strip() == "a.jpg"


def test_private_helpers():
    from mindspore._extends import cell_attr_register

    from mindspore._checkparam import Validator
    from mindspore.train.serialization import _update_param

    class Layer(nn.Dense):
        @cell_attr_register(attrs=["width"])
        def __init__(self, width):
            super().__init__(width, 1)

    layer = Layer(2)
    assert ms.common.initializer.initializer("ones", (2,)).to_tensor().tolist() == [1, 1]
    _update_param(layer.weight, ops.ones((1, 2), ms.float16))
    assert layer.weight.dtype == ms.float32 and ms.numpy.copy(layer.weight).tolist() == [[1, 1]]
    assert Validator.check_float_positive("rate", 0.5, None) == 0.5
    with pytest.raises(ValueError, match="rate"):
        Validator.check_float_legal_value("rate", float("nan"), None)


def test_identity_as_a_function_and_as_a_class():
    x = ms.Tensor([1.0, 2.0])
    assert ops.identity(x).tolist() == ops.identity()(x).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("a", [[0, 4], [1, 5], [2, 6], [3, 7]]), ("b", [[4, 6], [5, 7]]), ("c", [[n] for n in (0, 2, 4, 6, 1, 3, 5, 7)])],
)
def test_slices_merge_as_a_strategy_file_says(tmp_path, name, expected):
    from mindspore.train.serialization import build_searched_strategy, merge_sliced_parameter

    # Written by MindSpore. Meshes and maps: a (2, 2) (0, 1); b (2, 2) (-1, 1); c (4,) (0, -1) in two fields.
    content = (
        "08011a1b0a016112160a04080208021204080008011a0022002800300038001a240a0162121f0a0408020802120d08ffffffffffff"
        "ffffff0108011a0022002800300038001a220a0163121d0a020804120d080008ffffffffffffffffff011a002200280230003800"
    )
    (tmp_path / "strategy.ckpt").write_bytes(bytes.fromhex(content))
    strategy = build_searched_strategy(str(tmp_path / "strategy.ckpt"))
    starts = (4, 4, 6, 6) if name == "b" else (0, 2, 4, 6)
    slices = [ms.Parameter(np.float32([[start], [start + 1]]), name) for start in starts]
    assert merge_sliced_parameter(slices, strategy).tolist() == expected
    with pytest.raises(ValueError, match="for 4 ranks"):
        merge_sliced_parameter(slices[:2], strategy)


@pytest.mark.parametrize("wrapped", [False, True])
def test_the_first_step_shares_its_program_with_the_later_ones(compiles, wrapped):
    kept = ms.Tensor(np.ones((2000 + wrapped, 3), np.float32))
    net = nn.Dense(3, len(kept), kept)
    net.bias.set_data(ops.zeros(len(kept)))
    optimizer = nn.Momentum(net.trainable_params(), [0.1, 0.2, 0.3], 0.9)
    gradient = ms.grad(lambda x: net(x), None, optimizer.parameters)
    step = nn.TrainOneStepCell(net, optimizer) if wrapped else lambda x: optimizer(gradient(x))
    counts = []
    for _ in range(3):
        step(ms.Tensor(np.ones((2, 3), np.float32)))
        ms.runtime.synchronize()
        counts.append(compiles())
    assert counts[0] == counts[2] and (kept.asnumpy() == 1).all() and (net.weight.asnumpy() < 1).all()


def test_graph_mode_may_cast_an_absent_input():
    with pytest.raises(TypeError):
        ops.Cast()(None, ms.int32)
    ms.set_context(mode=ms.GRAPH_MODE)
    try:
        assert ops.Squeeze()(ops.Cast()(ops.stop_gradient(ops.Concat()(())), ms.int32)) is None
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)
