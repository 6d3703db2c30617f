"""Signs of which MindSpore a project was written for, and of where `--api 1.x` changes it."""

from __future__ import annotations

import ast
import enum
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mindspore._commands.check.facade import Known
from mindspore._commands.check.sources import Place
from mindspore.common.tensor import Tensor


class Kind(enum.Enum):
    ONLY_1X = "needs 1.x behaviour"
    ONLY_2X = "needs 2.x"
    OLD = "spelled as in 1.x"  # early 2.x releases still took most of these
    CHANGED = "changed by the flag"


class Sign(NamedTuple):
    kind: Kind
    reason: str


_OLD_NAMES = frozenset((
    "c_transforms", "py_transforms", "ms_function", "ms_class", "GlobalBatchNorm", "ControlDepend", "control_depend",
    "FusedBatchNorm", "FusedBatchNormEx", "ReLUV2", "GatherV2", "TensorAdd", "Pack", "Unpack", "Gelu", "_Loss",
    "GraphData", "ResizeBilinear",
))  # fmt: skip
_NEW_NAMES = frozenset((
    "mint", "jit", "jit_class", "set_device", "runtime", "hal", "lazy_inline", "bfloat16", "MultiheadAttention",
    "TransformerEncoderLayer", "padded_batch", "no_init_parameters",
))  # fmt: skip
_OLD_KEYWORDS = {"map": "column_order", "batch": "pad_info", "MaxPool": "ksize", "AvgPool": "ksize"}
_WEIGHTED_LAYERS = ("Dense", "Conv1d", "Conv2d", "Conv3d", "Conv1dTranspose", "Conv2dTranspose", "Conv3dTranspose")
_PIN = re.compile(r"mindspore(?:[-_](?:gpu|ascend|cpu))?\s*(?:==|~=)\s*(\d+)\.[\w.*]+", re.IGNORECASE)


def of_name(path: str) -> Sign | None:
    for part in path.split("."):
        if part in _OLD_NAMES:
            return Sign(Kind.OLD, f"`{part}` is a 1.x name")
        if part in _NEW_NAMES:
            return Sign(Kind.ONLY_2X, f"`{part}` came with 2.x")
    return None


def of_call(callee: Known, call: ast.Call) -> Sign | None:
    if callee.is_instance:
        return None
    owner, _, name = callee.path.rpartition(".")
    keywords = {keyword.arg for keyword in call.keywords}
    is_layer = getattr(callee.value, "__module__", "").startswith("mindspore.nn.")
    if is_layer and name == "Dropout" and "p" in keywords:
        return Sign(Kind.ONLY_2X, "`Dropout(p=)` came with 2.x")
    if is_layer and name in _WEIGHTED_LAYERS and "weight_init" not in keywords:
        return Sign(Kind.CHANGED, "Dense and Conv weights start as normal(0.01) in 1.x")
    if name == "TruncatedNormal" and "initializer" in callee.value.__module__:
        return Sign(Kind.CHANGED, "`TruncatedNormal` is cut at two sigma in 1.x")
    if is_layer and name == "LSTM":
        return Sign(Kind.CHANGED, "`LSTM` has one flat weight in 1.x")
    if owner.endswith(".Model") and name in ("train", "eval") and "dataset_sink_mode" not in keywords:
        return Sign(Kind.CHANGED, "`dataset_sink_mode` is on by default in 1.x")
    if name in ("max", "min") and callee.value.__module__.startswith("mindspore._ops."):
        return Sign(Kind.CHANGED, f"`ops.{name}` gives the position first in 1.x")
    return _of_keywords(name, call)


def of_method(owner: object, name: str, call: ast.Call) -> Sign | None:
    """For a call of something that is not a known method, often because the owner is a function's argument."""
    if name == "size" and isinstance(owner, Known) and owner.value is Tensor:
        return Sign(Kind.OLD, "`size()` is a property after 1.0")
    return _of_keywords(name, call) if name in ("map", "batch") else None


def _of_keywords(name: str, call: ast.Call) -> Sign | None:
    if any(keyword.arg == _OLD_KEYWORDS.get(name, "") for keyword in call.keywords):
        return Sign(Kind.OLD, f"`{name}({_OLD_KEYWORDS[name]}=)` is a 1.x keyword")
    return None


def of_assignment(callee: Known, target: ast.expr) -> Sign | None:
    if not callee.path.endswith(".load_param_into_net"):
        return None
    if isinstance(target, ast.Tuple | ast.List):
        return Sign(Kind.ONLY_2X, "`load_param_into_net` is expected to give two lists")
    return Sign(Kind.CHANGED, "`load_param_into_net` gives one list in 1.x")


def of_requirements(root: Path) -> Iterator[tuple[Place, Sign]]:
    for path in sorted(root.glob("requirements*.txt")):
        for number, line in enumerate(path.read_text("utf-8-sig", errors="replace").splitlines(), 1):
            if pin := _PIN.match(line):
                kind = Kind.ONLY_2X if int(pin[1]) >= 2 else Kind.ONLY_1X
                yield Place(path, 0, number), Sign(kind, f"it requires {pin[0]}")


def verdict(kinds: set[Kind]) -> tuple[str, tuple[Kind, ...]]:
    """Whether to use `--api 1.x`, and the kinds of sign that say why."""
    if Kind.ONLY_1X in kinds:
        return "Needs --api 1.x: yes. It was written for 1.x.", (Kind.ONLY_1X, Kind.OLD, Kind.CHANGED)
    if Kind.ONLY_2X in kinds:
        return "Needs --api 1.x: no. It was written for 2.x.", (Kind.ONLY_2X,)
    if Kind.OLD in kinds:
        return "Needs --api 1.x: yes, to keep 1.x's defaults. It is spelled for 1.x.", (Kind.OLD, Kind.CHANGED)
    return "Needs --api 1.x: no. Nothing in it is particular to 1.x.", ()
