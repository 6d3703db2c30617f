"""Putting a checkpoint's entries into a network's tensors."""

from collections.abc import Mapping
from typing import Any

from mindspore import _dtype as mstype
from mindspore import log
from mindspore._api import is_1x
from mindspore._checks import check_bool, check_type
from mindspore._engine import intercept
from mindspore._ops.base import from_array, read, stop_gradient, write
from mindspore._ops.sharing import unshare
from mindspore.common.tensor import Tensor
from mindspore.nn._held_tensors import tensors_of
from mindspore.nn.cell import Cell


def _fitted(name: str, target: Tensor, source: Tensor, strict: bool) -> Tensor:
    """`source` with the shape and dtype of `target`. Only trailing axes of one may differ."""
    longer, shorter = sorted((source.shape, target.shape), key=len, reverse=True)
    if longer != shorter + (1,) * (len(longer) - len(shorter)) or (source.ndim < target.ndim and source.ndim):
        raise RuntimeError(f"For 'load_param_into_net', '{name}' has the shape {target.shape} in the network, "
                           f"but {source.shape} in the checkpoint.")  # fmt: skip
    dtypes = source.dtype, target.dtype
    alike = all(dtype.is_floating_point for dtype in dtypes) or all(isinstance(dtype, mstype.Int) for dtype in dtypes)
    if source.dtype != target.dtype and (strict or not alike):
        raise RuntimeError(f"For 'load_param_into_net', '{name}' is {target.dtype} in the network, "
                           f"but {source.dtype} in the checkpoint.")  # fmt: skip
    if (source.shape, source.dtype) == (target.shape, target.dtype):
        return stop_gradient(source)
    return from_array(read(source).reshape(target.shape).astype(target.dtype.numpy))


def _update_param(param: Tensor, new_param: Tensor, strict_load: bool = False) -> None:
    """One parameter's share of `load_param_into_net`; 1.x scripts import it."""
    write(param, _fitted(getattr(param, "name", "param"), param, new_param, strict_load))


def _match_by_prefix(missing: list[str], available: Mapping[str, Any]) -> dict[str, str]:
    """Find names that the checkpoint has behind a prefix, as when it was saved from a wrapper of the network."""
    keys: dict[str, str] = {}
    for name in missing:
        longer = None if name in keys else next((key for key in available if key.endswith(name)), None)
        if longer is not None:
            prefix = longer.removesuffix(name)
            log.warning(f"'load_param_into_net' takes names that are otherwise missing from behind '{prefix}'.")
            keys |= {other: prefix + other for other in missing if other not in keys and prefix + other in available}
    return keys


def load_param_into_net(
    net: Cell, parameter_dict: dict[str, Any], strict_load: bool = False, remove_redundancy: bool = False
) -> Any:
    """Set the network's parameters by name: all that match or, after an error, none.

    Returns the names that the checkpoint lacks and those that the network lacks; version 1 gives only the first list.
    Unless `strict_load` is set, widths of floats and of ints convert, and a prefix in the checkpoint is overlooked.
    """
    targets, keys = match_entries(net, parameter_dict, strict_load, remove_redundancy)
    for name, key in keys.items():
        assign_entry(name, targets[name], parameter_dict[key], strict_load)
    missing = [name for name in targets if name not in keys]
    return missing if is_1x() else (missing, [key for key in parameter_dict if key not in targets])


def assign_entry(name: str, target: Tensor, source: Tensor, strict_load: bool) -> None:
    unshare(target)
    with intercept(None):
        write(target, _fitted(name, target, source, strict_load))


def match_entries(
    net: Cell, parameter_dict: dict[str, Any], strict_load: bool, remove_redundancy: bool
) -> tuple[dict[str, Any], dict[str, str]]:
    """The network's tensors by name, and the entry that each is to take. It raises if any of those does not fit."""
    owner = "load_param_into_net"
    targets = tensors_of(check_type(owner, "net", net, Cell))
    for key, value in check_type(owner, "parameter_dict", parameter_dict, dict).items():
        check_type(owner, f"parameter_dict[{check_type(owner, 'a key', key, str)!r}]", value, (Tensor, str, list))
    sources = {key: value for key, value in parameter_dict.items() if isinstance(value, Tensor)}
    keys = {name: name for name in targets if name in sources}
    if not check_bool(owner, "strict_load", strict_load):
        keys |= _match_by_prefix([name for name in targets if name not in keys], sources)
    with intercept(None):
        for name, key in keys.items():
            _fitted(name, targets[name], sources[key], strict_load)
    missing = [name for name in targets if name not in keys]
    if missing and remove_redundancy:
        raise ValueError(f"For '{owner}', 'remove_redundancy' cannot fetch {missing} from other ranks; merge first.")
    if missing:
        log.warning(
            f"'{owner}' left {len(missing)} parameters as they were, since the checkpoint lacks them: {missing}"
        )
    return targets, keys
