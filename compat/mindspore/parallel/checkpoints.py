"""Checkpoints that MindSpore's ranks saved with each parameter whole, or cut along its first axis."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore import _ops
from mindspore.common.parameter import Parameter


def _refuse_strategy(owner: str, *strategies: Any) -> None:
    if any(strategies):
        raise ValueError(
            f"For '{owner}', strategy files are not supported. Merge the checkpoints with MindSpore first."
        )


def merge_sliced_parameter(sliced_parameters: Sequence[Parameter], strategy: Any = None) -> Parameter:
    """Join the ranks' slices of a parameter along the first axis."""
    _refuse_strategy("merge_sliced_parameter", strategy)
    first = sliced_parameters[0]
    if any(part.name != first.name or part.shape[1:] != first.shape[1:] for part in sliced_parameters):
        raise ValueError("For 'merge_sliced_parameter', the slices must agree in name and in all axes but the first.")
    return Parameter(_ops.cat(sliced_parameters), first.name, first.requires_grad, first.layerwise_parallel)


def load_distributed_checkpoint(
    network: Any,
    checkpoint_filenames: Sequence[str],
    predict_strategy: Any = None,
    train_strategy_filename: str | None = None,
    strict_load: bool = False,
) -> bool:
    """Load the checkpoints of all ranks into `network`. A sharded cell cuts its own: `predict_strategy` is unused."""
    from mindspore.train import load_checkpoint, load_param_into_net

    _refuse_strategy("load_distributed_checkpoint", train_strategy_filename)
    files, shapes = [load_checkpoint(name) for name in checkpoint_filenames], network.parameters_dict()
    merged = {
        name: part if part.shape == shapes[name].shape else merge_sliced_parameter([file[name] for file in files])
        for name, part in files[0].items()
        if name in shapes
    }
    load_param_into_net(network, merged, strict_load)
    return True
