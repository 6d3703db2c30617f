"""A private module of some 2.x releases, which published scripts import."""

from mindspore.context import get_current_device, set_deterministic, set_device  # noqa: F401
