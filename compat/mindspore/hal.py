"""The older name of `mindspore.runtime`."""

from mindspore.runtime import *  # noqa: F403
from mindspore.runtime import device_count, is_available  # noqa: F401
