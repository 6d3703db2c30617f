"""Utilities."""

from mindspore.utils import dlpack
from mindspore.utils.dlpack import from_dlpack, to_dlpack
