"""This process's rank."""

from __future__ import annotations

from mindspore import communication


def current_rank() -> int | None:
    """None until communication has been initialised."""
    return communication.get_rank() if communication.GlobalComm.INITED else None
