import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, mint
from mindspore.utils import dlpack

x = Tensor([1.0, 2.0])


@pytest.mark.parametrize(
    "make",
    [
        lambda device: mint.empty(2, device=device),
        lambda device: mint.randn(2, device=device),
        lambda device: mint.rand_like(x.to(device=device)),
        lambda device: x.new_empty(2, device=device),
        lambda device: Tensor([1.0, 2.0], device=device),
    ],
)
def test_devices(make):
    assert len(make("Ascend").tolist()) == 2
    meta = make("meta")
    assert (meta.shape, meta.dtype, meta.device, meta.is_meta) == ((2,), ms.float32, "meta", True)
    with pytest.raises(RuntimeError, match="meta"):
        (meta + 1).asnumpy()
    with pytest.raises(ValueError, match="device"):
        make("abacus")


def test_a_meta_parameter_is_filled_later():
    weight = Parameter(x.to("meta"))
    assert weight.is_meta
    assert (weight.set_data(x) * 2).tolist() == [2, 4]


def test_dlpack_shares_host_memory_safely():
    array = np.ones(16, np.float32)
    tensor = dlpack.from_dlpack(array.__dlpack__())
    before = tensor + 1
    array[0] = 5
    assert (before[0].item(), tensor[0].item()) == (2, 5)


@pytest.mark.parametrize("dtype", [ms.int64, ms.bfloat16])
def test_dlpack_round_trip(dtype):
    for exported in (dlpack.to_dlpack(x.astype(dtype)), x.astype(dtype).__dlpack__()):
        back = dlpack.from_dlpack(exported)
        assert (back.dtype, back.float().tolist()) == (dtype, [1, 2])


def test_dlpack_refuses_other_objects():
    with pytest.raises(TypeError, match="capsule"):
        dlpack.from_dlpack([1])
