"""Loss-scale settings for `Model` and `amp.build_train_network`."""

from typing import Any

from mindspore._checks import check_bool, check_int, check_number
from mindspore.nn.cell import Cell
from mindspore.nn.wrap import DynamicLossScaleUpdateCell, FixedLossScaleUpdateCell

__all__ = ["LossScaleManager", "FixedLossScaleManager", "DynamicLossScaleManager"]

_FLAGS_PER_READ = 100


class LossScaleManager:
    """Chooses the loss scale. With an update cell, a step that overflows is skipped."""

    def get_loss_scale(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define get_loss_scale.")

    def update_loss_scale(self, overflow: Any) -> None:
        """Told after each step whether it overflowed."""

    def get_update_cell(self) -> Cell | None:
        return None

    def get_drop_overflow_update(self) -> bool:
        return self.get_update_cell() is not None


class FixedLossScaleManager(LossScaleManager):
    """One scale throughout. Without `drop_overflow_update`, the optimizer must be given the same `loss_scale`."""

    def __init__(self, loss_scale: float = 128.0, drop_overflow_update: bool = True) -> None:
        self._loss_scale = check_number("FixedLossScaleManager", "loss_scale", loss_scale, 1)
        self._drop_overflow_update = check_bool("FixedLossScaleManager", "drop_overflow_update", drop_overflow_update)

    def get_loss_scale(self) -> float:
        return self._loss_scale

    def get_update_cell(self) -> Cell | None:
        return FixedLossScaleUpdateCell(self._loss_scale) if self._drop_overflow_update else None


class DynamicLossScaleManager(LossScaleManager):
    """Divides the scale by `scale_factor` on overflow, and multiplies it after `scale_window` clean steps."""

    def __init__(self, init_loss_scale: float = 2**24, scale_factor: float = 2, scale_window: int = 2000) -> None:
        owner = "DynamicLossScaleManager"
        self._scale = check_number(owner, "init_loss_scale", init_loss_scale, 1)
        self.scale_factor = check_number(owner, "scale_factor", scale_factor, 0, open_low=True)
        self.scale_window = check_int(owner, "scale_window", scale_window, 1)
        self.bad_step_max = 1000
        self._clean_steps = self._overflows = 0
        self._unread: list[Any] = []

    @property
    def loss_scale(self) -> float:
        self._catch_up(len(self._unread))
        return self._scale

    @loss_scale.setter
    def loss_scale(self, value: float) -> None:
        self._catch_up(len(self._unread))
        self._scale = value

    def get_loss_scale(self) -> float:
        return self.loss_scale

    def update_loss_scale(self, overflow: Any) -> None:
        self._unread.append(overflow)
        self._catch_up(len(self._unread))

    def _catch_up(self, count: int) -> None:
        flags, self._unread = self._unread[:count], self._unread[count:]
        for overflow in map(bool, flags):
            self._clean_steps, self._overflows = (0, self._overflows + 1) if overflow else (self._clean_steps + 1, 0)
            if overflow:
                self._scale = max(self._scale / self.scale_factor, 1)
            elif self._clean_steps % self.scale_window == 0:
                self._scale *= self.scale_factor
            if self._overflows > self.bad_step_max:
                raise RuntimeError(f"{self._overflows} steps in a row overflowed, so training has diverged.")

    def get_drop_overflow_update(self) -> bool:
        return True

    def get_update_cell(self) -> Cell:
        return DynamicLossScaleUpdateCell(self.loss_scale, self.scale_factor, self.scale_window)


def report_overflow(manager: Any, overflow: Any) -> None:
    """Tell a manager about a step. The built-in ones read the flag only once it is old, so the host does not wait."""
    update = type(manager).update_loss_scale
    if update is DynamicLossScaleManager.update_loss_scale:
        manager._unread.append(overflow)
        if len(manager._unread) > _FLAGS_PER_READ + 2:
            manager._catch_up(_FLAGS_PER_READ)
    elif update is not LossScaleManager.update_loss_scale:
        manager.update_loss_scale(bool(overflow))
