"""Saving checkpoints during training, and keeping only the recent ones."""

import dataclasses
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mindspore._checks import check_bool, check_choice, check_int, check_type
from mindspore.nn.cell import Cell
from mindspore.train import background
from mindspore.train.callback.base import Callback, RunContext, step_in_epoch
from mindspore.train.serialization import check_save_options, save_checkpoint

_COUNTERS = {"epoch_num": "cur_epoch_num", "step_num": "cur_step_num"}


@dataclasses.dataclass
class CheckpointConfig:
    """When `ModelCheckpoint` saves, what it saves and how many files it keeps. Steps outrank seconds and minutes."""

    save_checkpoint_steps: int | None = 1
    save_checkpoint_seconds: int | None = 0
    keep_checkpoint_max: int | None = 5
    keep_checkpoint_per_n_minutes: int | None = 0
    integrated_save: bool = True
    async_save: bool | str = False
    saved_network: Cell | None = None
    append_info: list[str | dict[str, Any]] | None = None
    enc_key: bytes | None = None
    enc_mode: str = "AES-GCM"
    exception_save: bool = False
    crc_check: bool = False
    remove_redundancy: bool = False
    format: str = "ckpt"

    def __post_init__(self) -> None:
        owner, policy = "CheckpointConfig", self.get_checkpoint_policy()
        check_type(owner, "saved_network", policy.pop("saved_network"), (Cell, type(None)))
        counts = [check_int(owner, name, count, 0) for name, count in policy.items() if count is not None]
        if not any(counts):
            raise ValueError(f"For '{owner}', one of {list(policy)} must be positive.")
        check_bool(owner, "exception_save", self.exception_save)
        check_save_options(owner, self.async_save, self.enc_key, self.format)
        if self.save_checkpoint_steps:
            self.save_checkpoint_seconds = None
        if self.keep_checkpoint_max:
            self.keep_checkpoint_per_n_minutes = None
        elif not self.keep_checkpoint_per_n_minutes:
            self.keep_checkpoint_max = 1
        entries = check_type(owner, "append_info", self.append_info or [], list)
        counters = [
            check_choice(owner, "append_info", name, _COUNTERS) for name in entries if not isinstance(name, dict)
        ]
        extras = {name: value for entry in entries if isinstance(entry, dict) for name, value in entry.items()}
        self.append_dict = ({name: 0 for name in _COUNTERS if name in counters} | extras) or None

    def get_checkpoint_policy(self) -> dict[str, Any]:
        names = (
            "save_checkpoint_steps",
            "save_checkpoint_seconds",
            "keep_checkpoint_max",
            "keep_checkpoint_per_n_minutes",
        )
        return {name: getattr(self, name) for name in (*names, "saved_network")}


class CheckpointManager:
    """The checkpoint files of one prefix, oldest first."""

    def __init__(self, format: str = "ckpt") -> None:
        self._format = format
        self._ckpoint_filelist: list[str] = []

    @property
    def ckpoint_filelist(self) -> list[str]:
        return self._ckpoint_filelist

    @property
    def ckpoint_num(self) -> int:
        return len(self._ckpoint_filelist)

    def update_ckpoint_filelist(self, directory: str, prefix: str) -> None:
        pattern = re.compile(rf"{re.escape(prefix)}-(\d+)_(\d+)\.{self._format}")
        matches = filter(None, map(pattern.fullmatch, os.listdir(directory)))
        # Quick saves can share a timestamp; the epoch and step then decide.
        found = [(Path(directory, m[0]).stat().st_mtime_ns, int(m[1]), int(m[2]), m[0]) for m in matches]
        self._ckpoint_filelist = [os.path.join(directory, name) for *_, name in sorted(found)]

    def remove_ckpoint_file(self, file_name: str) -> None:
        Path(file_name).unlink(missing_ok=True)
        self._ckpoint_filelist.remove(file_name)

    def remove_oldest_ckpoint_file(self) -> None:
        self.remove_ckpoint_file(self._ckpoint_filelist[0])

    def keep_one_ckpoint_per_minutes(self, minutes: int, cur_time: float) -> None:
        """Of the files from the last `minutes`, keep the first and the latest."""
        recent = [name for name in self._ckpoint_filelist if cur_time - os.path.getmtime(name) < 60 * minutes]
        for name in recent[1:-1]:
            self.remove_ckpoint_file(name)


def make_directory(path: str | os.PathLike[str]) -> str:
    """Create a folder if need be, and give its absolute path."""
    os.makedirs(path, exist_ok=True)
    return os.path.realpath(path)


def _checked_prefix(prefix: Any) -> str:
    if not isinstance(prefix, str) or "/" in prefix:
        raise ValueError(f"For 'ModelCheckpoint', the prefix must be a string without '/', but got {prefix!r}.")
    return prefix


def _unused_prefix(directory: str, prefix: str) -> str:
    """`prefix`, or `prefix_N` past the last that an earlier run used."""
    pattern = re.compile(rf"{re.escape(prefix)}(?:_(\d+))?-.*(?<!_breakpoint)\.(?:ckpt|safetensors)")
    used = [int(match[1] or 0) for match in map(pattern.fullmatch, os.listdir(directory)) if match]
    return f"{prefix}_{max(used) + 1}" if used else prefix


class ModelCheckpoint(Callback):
    """Saves the training network as `{prefix}-{epoch}_{step}.ckpt`. An old file goes only after the new one is whole.

    `prefix` and `directory` may be functions of the run's state; such a prefix is the whole file stem, and its files
    are all kept.
    """

    def __init__(
        self, prefix: str | Callable[[Any], str] = "CKP", directory: Any = None, config: CheckpointConfig | None = None
    ) -> None:
        config = CheckpointConfig() if config is None else config
        self._config = check_type("ModelCheckpoint", "config", config, CheckpointConfig)
        self._directory: Any = directory if callable(directory) else make_directory(directory or ".")
        self._prefix: Any = prefix if callable(prefix) else _checked_prefix(prefix)
        if not callable(prefix) and not callable(directory):
            self._prefix = _unused_prefix(self._directory, prefix)
        self._manager = CheckpointManager(config.format)
        self._latest_ckpt_file_name = ""
        self._last_triggered_step, self._last_time = 0, time.time()
        self._state: Any = None

    @property
    def latest_ckpt_file_name(self) -> str:
        return self._latest_ckpt_file_name

    def begin(self, run_context: RunContext) -> None:
        self._state = run_context.original_args()
        self._last_triggered_step = min(self._last_triggered_step, self._state.get("cur_step_num", 0))

    def step_end(self, run_context: RunContext) -> None:
        self._save_ckpt(run_context.original_args())

    def end(self, run_context: RunContext) -> None:
        self._save_ckpt(run_context.original_args(), True)
        background.wait()

    def __exit__(self, *err: Any) -> None:
        state, self._state = self._state, None
        if any(err) and self._config.exception_save and state is not None and state.cur_step_num:
            self._write(state, "_breakpoint", dict.fromkeys(_COUNTERS, 0))
            background.wait()

    def _save_ckpt(self, cb_params: Any, force_to_save: bool = False) -> None:
        config, steps = self._config, cb_params.cur_step_num - self._last_triggered_step
        if config.save_checkpoint_steps:
            due = force_to_save or steps >= config.save_checkpoint_steps
        else:
            seconds = config.save_checkpoint_seconds
            due = seconds is not None and seconds > 0 and (force_to_save or time.time() - self._last_time > seconds)
        if due and steps:
            self._last_triggered_step, self._last_time = cb_params.cur_step_num, time.time()
            self._write(cb_params, "", {})

    def _write(self, state: Any, tail: str, extras: dict[str, Any]) -> None:
        config, prefix, directory = self._config, self._prefix, self._directory
        directory = make_directory(directory(state)) if callable(directory) else directory
        stem = (
            _checked_prefix(prefix(state))
            if callable(prefix)
            else f"{prefix}-{state.cur_epoch_num}_{step_in_epoch(state)}"
        )
        extras = extras | (config.append_dict or {})
        extras |= {name: extras[name] + getattr(state, now) for name, now in _COUNTERS.items() if name in extras}
        path = os.path.join(directory, f"{stem}{tail}.{config.format}")
        network = state.train_network if config.saved_network is None else config.saved_network
        save_checkpoint(network, path, config.integrated_save, config.async_save, extras, crc_check=config.crc_check,
                        format=config.format)  # fmt: skip
        self._latest_ckpt_file_name = path
        if callable(prefix):
            return
        if config.async_save:
            background.submit(self._rotate, directory, prefix, path)
        else:
            self._rotate(directory, prefix, path)

    def _rotate(self, directory: str, prefix: str, newest: str) -> None:
        config, manager = self._config, self._manager
        manager.update_ckpoint_filelist(directory, prefix)
        manager.ckpoint_filelist.sort(key=newest.__eq__)  # last, even if the clock has been set back
        if config.keep_checkpoint_per_n_minutes:
            manager.keep_one_ckpoint_per_minutes(config.keep_checkpoint_per_n_minutes, time.time())
        while config.keep_checkpoint_max and manager.ckpoint_num > config.keep_checkpoint_max:
            manager.remove_oldest_ckpoint_file()
