"""Matching a PyTorch state dict to the parameters of a MindSpore network."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

# MindSpore's names and PyTorch's, for the last part of a name and for the layers before it.
_PARAMETERS = {
    "gamma": "weight", "beta": "bias", "moving_mean": "running_mean", "moving_variance": "running_var",
    "embedding_table": "weight", "w": "weight",
}  # fmt: skip
_LAYERS = {"dense1": "linear1", "dense2": "linear2"}
_WRAPPERS = ("module.", "_orig_mod.")  # from DataParallel and torch.compile


@dataclasses.dataclass
class Report:
    """How a state dict fitted a network."""

    loaded: dict[str, str] = dataclasses.field(default_factory=dict)
    """The entry that each parameter took."""
    missing: list[str] = dataclasses.field(default_factory=list)
    """Parameters without an entry."""
    mismatched: dict[str, str] = dataclasses.field(default_factory=dict)
    """Parameters whose entry does not fit, with the reason."""
    unused: list[str] = dataclasses.field(default_factory=list)
    """Entries without a parameter, other than BatchNorm's `num_batches_tracked`."""

    @property
    def complete(self) -> bool:
        return not (self.missing or self.mismatched or self.unused)

    def __str__(self) -> str:
        lines = [f"{len(self.loaded)} parameters matched."]
        lines += [f"not in the file: {name}" for name in self.missing]
        lines += [f"does not fit: {name}: {reason}" for name, reason in self.mismatched.items()]
        return "\n".join(lines + [f"not in the network: {name}" for name in self.unused])


def match_state_dict(
    state: Mapping[str, np.ndarray], targets: Mapping[str, Any], aliases: Mapping[str, Sequence[str]] | None = None
) -> tuple[dict[str, np.ndarray], Report]:
    """The entries that fit `targets`, in their shapes and dtypes and under their names.

    A target has a `shape` and a NumPy `dtype`. `aliases` gives more names to look for it by.
    """
    keys = {key.removeprefix(_WRAPPERS[0]).removeprefix(_WRAPPERS[1]): key for key in state} | {k: k for k in state}
    arrays, report, taken = {}, Report(), set()
    for name, target in targets.items():
        known_as = (name, *(aliases or {}).get(name, ()))
        found = [keys[spelling] for alias in known_as for spelling in _spellings(alias) if spelling in keys]
        if not found:
            report.missing.append(name)
            continue
        taken.update(found)
        source = state[found[0]]
        if _fits(source, target):
            arrays[name], report.loaded[name] = source.reshape(target.shape).astype(target.dtype), found[0]
        else:
            report.mismatched[name] = (
                f"{target.dtype} {target.shape} in the network, {source.dtype} {source.shape} in the file"
            )
    report.unused = [key for key in state if key not in taken and not key.endswith("num_batches_tracked")]
    return arrays, report


def _spellings(name: str) -> Iterator[str]:
    *path, last = name.split(".")
    for layers in (path, [_LAYERS.get(layer, layer) for layer in path]):
        for ending in (last, _PARAMETERS.get(last, last)):
            yield ".".join([*layers, ending])


def _fits(source: np.ndarray, target: Any) -> bool:
    # MindSpore's 1-D convolutions have weights of shape (out, in, 1, k), and some of its scalars the shape (1,).
    shapes = [source.shape, (*source.shape[:2], 1, *source.shape[2:]) if source.ndim in (0, 3) else None]
    return tuple(target.shape) in shapes and _kind(source.dtype) == _kind(target.dtype)


def _kind(dtype: np.dtype) -> str:
    return {"u": "i", "V": "f"}.get(dtype.kind, dtype.kind)  # NumPy calls bfloat16 "V"
