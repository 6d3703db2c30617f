"""The kernels also run as plain JAX functions, where 64-bit types are off."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from msjax.ops import boxes, class_losses, conv, ctc, dropout, normalization, pooling, recurrent, resize, warping
from nn.support import ints

WINDOW = {"stride": (2, 2), "padding": "same"}
ROIS = np.float32([[0, 0, 0, 3, 3]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [jnp.float32, jnp.bfloat16])
@pytest.mark.parametrize("x64", [False, True])
@pytest.mark.parametrize(
    "kernel",
    [
        lambda x: conv.conv(x, x, dilation=(1, 1), **WINDOW),
        lambda x: conv.conv_transpose(x, x, dilation=(1, 1), **WINDOW),
        lambda x: pooling.max_pool(x, window=(2, 2), dilation=(2, 2), **WINDOW),
        lambda x: pooling.avg_pool(x, window=(3, 3), **WINDOW),
        lambda x: pooling.adaptive_avg_pool(x, size=(3, 3)),
        lambda x: normalization.batch_norm(x, None, None, None, None, training=True, epsilon=1e-5),
        lambda x: dropout.dropout(x, jax.random.key(0), 0.5),
        lambda x: resize.resize(x, size=(3, 5), mode="linear"),
        lambda x: warping.grid_sample(x, x[..., :2], mode="bilinear", padding_mode="zeros", align_corners=False),
        lambda x: warping.roi_align(x, jnp.asarray(ROIS), size=(2, 2), scale=1.0, samples=2, end_mode=1),
        lambda x: boxes.iou(x[0, 0], x[0, 1]),
        lambda x: class_losses.cross_entropy(x[0, 0], jnp.zeros(4, jnp.int32), reduction="mean"),
        lambda x: recurrent.recurrent(x[0], None, [(x[0, 0], x[0, 1], None, None)], cell="tanh")[0],
        lambda x: ctc.rnnt_loss(x, *map(jnp.asarray, (ints([[1] * 3] * 2), ints([2, 2]), ints([1, 1]))), blank=0)[0],
    ],
)
def test_values_and_gradients_keep_the_inputs_dtype(kernel, x64, dtype):
    with jax.enable_x64(x64):
        results = jax.eval_shape(
            jax.value_and_grad(lambda x: kernel(x).sum()), jax.ShapeDtypeStruct((2, 2, 4, 4), dtype)
        )
    assert [result.dtype for result in results] == [dtype, dtype]
