"""Record, differentiate, compile and run. Knows nothing of cells or particular operators."""

from mindspore._engine.backend import settings
from mindspore._engine.capture import Graph, capture
from mindspore._engine.dispatch import dispatch, intercept, to_python
from mindspore._engine.memory import dispatch_view, share, store
from mindspore._engine.options import Offset
from mindspore._engine.reading import check_indices, check_true, device_array, read, upload
from mindspore._engine.state import (
    end_step,
    finish_setup,
    flush,
    graph_semantics,
    has_views,
    local,
    run_outermost,
    synchronize,
)
from mindspore._engine.tape import Tape, custom_gradient, no_grad
from mindspore._engine.values import Key, LazyTensor, alias, current, from_array
