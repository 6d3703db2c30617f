"""The one name that scripts import from MindSpore's compiler extensions."""

from mindspore.common.api import compile_hint as cell_attr_register

__all__ = ["cell_attr_register"]
