"""MindSpore's logger. `GLOG_v` sets the level: 0 debug, 1 info, 2 warning (the default), 3 error, 4 critical."""

from __future__ import annotations

import logging
import os
import sys

DEBUG, INFO, WARNING, ERROR, CRITICAL = range(5)

_logger = logging.getLogger("mindspore")
_handler = logging.StreamHandler(sys.stderr)
_handler.setFormatter(
    logging.Formatter("[%(levelname)s] ME(%(process)d):%(asctime)s [%(filename)s:%(lineno)d] %(message)s")
)
_logger.addHandler(_handler)
_logger.propagate = False
_logger.setLevel(10 * (1 + int(os.environ.get("GLOG_v") or WARNING)))  # noqa: SIM112

debug, info, warning, error, critical = _logger.debug, _logger.info, _logger.warning, _logger.error, _logger.critical


def get_level() -> str:
    """The level, as `GLOG_v` spells it."""
    return str(_logger.level // 10 - 1)


def get_log_config() -> dict[str, str]:
    """The logger's settings."""
    return {"GLOG_v": get_level(), "GLOG_logtostderr": "1"}
