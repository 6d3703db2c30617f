"""Loading PyTorch's weights into a Cell."""

import collections
import os
import types
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mindspore import log
from mindspore._checks import check_type
from mindspore._engine import intercept
from mindspore._ops.base import from_array, write
from mindspore.nn._held_tensors import tensors_of
from mindspore.nn.cell import Cell
from msjax.checkpoint.pytorch import Report, match_state_dict
from msjax.checkpoint.pytorch_files import read_pytorch

__all__ = ["load_pytorch_weights"]


def load_pytorch_weights(
    net: Cell, source: str | os.PathLike[str] | Mapping[str, Any], *, key: str | None = None,
    rename: Callable[[str], str] | None = None, strict: bool = False,
) -> Report:  # fmt: skip
    """Load a state dict, from a file or a mapping of arrays, and report what did not match. MindSpore lacks this.

    `rename` turns an entry's name into the attribute path in `net`; the last part is translated without it. With
    `strict`, anything unmatched raises ValueError. After an error the network is unchanged.
    """
    tensors = tensors_of(check_type("load_pytorch_weights", "net", net, Cell))
    given = source if isinstance(source, Mapping) else read_pytorch(source, key)
    names = [rename(name) for name in given] if rename else list(given)
    if repeated := [name for name, count in collections.Counter(names).items() if count > 1]:
        raise ValueError(f"For 'load_pytorch_weights', 'rename' gives several entries the names {repeated}.")
    paths = collections.defaultdict(list)
    for prefix, cell in net.cells_and_names():
        for own, parameter in cell._params.items():  # a shared parameter has several paths
            paths[id(parameter)].append(f"{prefix}.{own}" if prefix else own)
    arrays, report = match_state_dict(
        dict(zip(names, map(np.asarray, given.values()))),
        {name: types.SimpleNamespace(shape=x.shape, dtype=x.dtype.numpy) for name, x in tensors.items()},
        {name: paths[id(x)] for name, x in tensors.items()},
    )
    if not report.complete:
        if strict:
            raise ValueError(f"The PyTorch weights do not match the network. {report}")
        log.warning(f"Not all PyTorch weights match the network. {report}")
    with intercept(None):
        for name, array in arrays.items():
            write(tensors[name], from_array(np.ascontiguousarray(array).reshape(array.shape)))
    return report
