"""The random operators."""

from mindspore._ops.random.distributions import *
from mindspore._ops.random.filling import *
from mindspore._ops.random.sampling import *
