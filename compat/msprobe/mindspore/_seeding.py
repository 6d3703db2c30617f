"""Making a run repeatable."""

import os
import random

import numpy as np

import mindspore
from msprobe._parity.dropout import remove_dropout
from msprobe.core.common.log import invalid


def seed_all(seed: int = 1234, mode: bool = False, rm_dropout: bool = False) -> None:
    """Seed MindSpore, NumPy and `random`. `mode` asks for deterministic kernels; `rm_dropout` turns dropout off."""
    if type(seed) is not int or not 0 <= seed < 1 << 32:
        raise invalid("seed", f"an integer from 0 to {(1 << 32) - 1}", seed)
    for name, flag in (("mode", mode), ("rm_dropout", rm_dropout)):
        if not isinstance(flag, bool):
            raise invalid(name, "True or False", flag)
    os.environ.update(PYTHONHASHSEED=str(seed), HCCL_DETERMINISTIC=str(mode))
    mindspore.set_seed(seed)
    random.seed(seed)
    np.random.seed(seed)
    mindspore.set_context(deterministic="ON" if mode else "OFF")
    if rm_dropout:
        remove_dropout()
