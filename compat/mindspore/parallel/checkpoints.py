"""Checkpoints that MindSpore's ranks saved, each with its own slices of the parameters."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from mindspore import _ops
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.train.serialization import load_checkpoint, load_param_into_net


def build_searched_strategy(strategy_filename: str) -> dict[str, Any]:
    """Each parameter's layout, from a strategy file that MindSpore saved."""
    from msjax.checkpoint.strategy import read_layouts

    if not os.path.isfile(strategy_filename):
        raise ValueError(f"For 'build_searched_strategy', {strategy_filename!r} does not exist.")
    return read_layouts(strategy_filename)


def merge_sliced_parameter(sliced_parameters: Sequence[Parameter], strategy: Any = None) -> Parameter:
    """Join the ranks' slices of a parameter as `strategy` says, or else along the first axis."""
    from msjax.checkpoint.strategy import join_slices

    first = sliced_parameters[0]
    if any(part.name != first.name or part.shape[1:] != first.shape[1:] for part in sliced_parameters):
        raise ValueError("For 'merge_sliced_parameter', the slices must agree in name and in all axes but the first.")
    if strategy and first.name not in strategy:
        raise ValueError(f"For 'merge_sliced_parameter', the strategy has no layout for '{first.name}'.")
    if strategy:
        whole = Tensor(join_slices([part.asnumpy() for part in sliced_parameters], strategy[first.name]))
    else:
        whole = _ops.cat(sliced_parameters)
    return Parameter(whole, first.name, first.requires_grad, first.layerwise_parallel)


def load_distributed_checkpoint(
    network: Any,
    checkpoint_filenames: Sequence[str],
    predict_strategy: Any = None,
    train_strategy_filename: str | None = None,
    strict_load: bool = False,
) -> bool:
    """Load the checkpoints of all ranks into `network`. A sharded cell cuts its own: `predict_strategy` is unused."""
    strategy = build_searched_strategy(train_strategy_filename) if train_strategy_filename else None
    files, shapes = [load_checkpoint(name) for name in checkpoint_filenames], network.parameters_dict()
    merged = {
        name: part if part.shape == shapes[name].shape else merge_sliced_parameter([f[name] for f in files], strategy)
        for name, part in files[0].items()
        if name in shapes
    }
    load_param_into_net(network, merged, strict_load)
    return True
