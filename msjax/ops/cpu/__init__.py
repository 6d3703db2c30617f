"""Faster forms of some kernels for XLA's CPU backend, on channels-last images.

XLA multiplies matrices near the processor's limit, but its gradients of convolution and pooling are several times
slower, so these restate them as matrix products and shifted slices. They support first-order reverse mode only.
"""

from msjax.ops.cpu.conv import conv2d, conv_transpose2d
from msjax.ops.cpu.pooling import max_pool2d
from msjax.ops.cpu.products import dense
from msjax.ops.cpu.volumes import conv3d, conv_transpose3d

# For `jax.jit`. By default the CPU backend drops optimization barriers before it fuses; these kernels steer by them.
COMPILER_OPTIONS = {"xla_disable_hlo_passes": "cse_barrier_expander"}

MAX_POOL_TAPS = 9  # the largest window for which `max_pool2d` pays
