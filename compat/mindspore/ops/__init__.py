"""Operators, as functions and as classes."""

import types as _types

from mindspore._ops import *
from mindspore._ops.distributed import (
    P2POp,
    all_gather,
    all_gather_into_tensor,
    all_gather_into_tensor_uneven,
    all_gather_object,
    all_reduce,
    all_to_all,
    all_to_all_single,
    barrier,
    batch_isend_irecv,
    broadcast,
    broadcast_object_list,
    destroy_process_group,
    gather_into_tensor,
    gather_object,
    get_backend,
    get_global_rank,
    get_group_rank,
    get_process_group_ranks,
    get_rank,
    get_world_size,
    init_process_group,
    irecv,
    is_available,
    is_initialized,
    isend,
    new_group,
    recv,
    recv_object_list,
    reduce,
    reduce_scatter,
    reduce_scatter_tensor,
    reduce_scatter_tensor_uneven,
    scatter_object_list,
    scatter_tensor,
    send,
    send_object_list,
)  # fmt: skip
from mindspore.common.tensor import Tensor
from mindspore.ops.higher_order import *
from mindspore.ops.host import *
from mindspore.ops.passing import *
from mindspore.ops.primitive import *
from mindspore.ops.primitives import *
from mindspore.ops.sparse import *
from mindspore.ops.statements import *
from mindspore.ops.taylor import *
from mindspore.ops.type_queries import *

# The star imports bring submodules along, and `from mindspore.ops import *` must not replace a script's own `math`.
for _name, _value in list(globals().items()):
    if isinstance(_value, _types.ModuleType) and _value.__name__ != f"{__name__}.{_name}" and _name != "_types":
        del globals()[_name]
