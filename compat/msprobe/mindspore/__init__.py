"""Dumps of a MindSpore script's tensors, for finding where its precision goes."""

from msprobe.mindspore._callbacks import MsprobeInitStep, MsprobeStep
from msprobe.mindspore._debugger import PrecisionDebugger
from msprobe.mindspore._saving import save, save_grad, step
from msprobe.mindspore._seeding import seed_all

__all__ = ["PrecisionDebugger", "seed_all", "MsprobeStep", "MsprobeInitStep", "save", "save_grad", "step"]
