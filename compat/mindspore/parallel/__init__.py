"""Training one network on several devices."""

from mindspore import _routes
from mindspore._ops.sharding import Layout
from mindspore._parallel_context import ParallelMode
from mindspore.parallel.checkpoints import build_searched_strategy, load_distributed_checkpoint, merge_sliced_parameter
from mindspore.parallel.settings import *
from mindspore.parallel.wrappers import AutoParallel, reshard, shard

_routes.connect(__name__)
