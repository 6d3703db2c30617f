"""Kernels with MindSpore's semantics: pure functions on JAX arrays, a module per family.

The main ones are also here by name. Arrays are positional and static options are keywords. A kernel that is named like
its module has a second name here, so that `msjax.ops.conv` stays the module.
"""

from msjax.ops import boxes, cpu, image, linalg, random, spectral
from msjax.ops.activations import (
    fast_gelu,
    gelu,
    glu,
    gumbel_softmax,
    hardshrink,
    hardsigmoid,
    hardswish,
    hardtanh,
    leaky_relu,
    log_softmax,
    prelu,
    relu6,
    softmax,
    softplus,
    softshrink,
    swiglu,
)  # fmt: skip
from msjax.ops.attention import attend, multi_head_attention, rotary_embedding
from msjax.ops.checked import (
    gather,
    gather_elements,
    gather_nd,
    max_unpool,
    roi_align,
    scatter_elements,
    scatter_nd,
    segment_reduce,
)
from msjax.ops.class_losses import cross_entropy, focal_loss, nll_loss, softmax_cross_entropy
from msjax.ops.conv import conv as convolution
from msjax.ops.conv import conv_transpose
from msjax.ops.ctc import ctc_loss, rnnt_loss
from msjax.ops.dense import bias_add, bidense
from msjax.ops.dense import dense as linear
from msjax.ops.dropout import dropout as apply_dropout
from msjax.ops.embedding import embedding as embed
from msjax.ops.gathering import masked_fill
from msjax.ops.indexed_pooling import adaptive_max_pool, max_pool_with_indices
from msjax.ops.losses import (
    binary_cross_entropy,
    dice_loss,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    sigmoid_cross_entropy,
    smooth_l1_loss,
)  # fmt: skip
from msjax.ops.normalization import (
    batch_norm,
    group_norm,
    instance_norm,
    l2_normalize,
    layer_norm,
    local_response_norm,
    rms_norm,
)  # fmt: skip
from msjax.ops.norms import clip_by_global_norm, cosine_similarity, global_norm
from msjax.ops.padding import pad
from msjax.ops.patches import fold, pixel_shuffle, pixel_unshuffle, unfold
from msjax.ops.pooling import adaptive_avg_pool, avg_pool, max_pool
from msjax.ops.recurrent import recurrent as rnn
from msjax.ops.recurrent import recurrent_cell as rnn_cell
from msjax.ops.resize import resize as interpolate
from msjax.ops.sorting import top_k
from msjax.ops.warping import affine_grid, grid_sample
