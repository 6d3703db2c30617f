"""Each operator once: its checks, its promotion and the kernel that it calls. Every spelling leads here."""

from mindspore._ops import variants
from mindspore._ops.array import *
from mindspore._ops.gradients import *
from mindspore._ops.math import *
from mindspore._ops.nn import *
from mindspore._ops.random import *
from mindspore._ops.state import *
from mindspore._ops.transforms import *

del arguments  # type: ignore[name-defined]  # noqa: F821  # `nn`'s module of that name would hide this package's
