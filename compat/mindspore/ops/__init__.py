"""Operators, as functions and as classes."""

import types as _types

from mindspore._ops import *
from mindspore.common.tensor import Tensor
from mindspore.ops.higher_order import *
from mindspore.ops.host import *
from mindspore.ops.passing import *
from mindspore.ops.primitive import *
from mindspore.ops.primitives import *
from mindspore.ops.sparse import *
from mindspore.ops.taylor import *
from mindspore.ops.type_queries import *

# The star imports bring submodules along, and `from mindspore.ops import *` must not replace a script's own `math`.
for _name, _value in list(globals().items()):
    if isinstance(_value, _types.ModuleType) and _value.__name__ != f"{__name__}.{_name}" and _name != "_types":
        del globals()[_name]
