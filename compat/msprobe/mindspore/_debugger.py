"""`PrecisionDebugger`: which steps are dumped, and when their files are written."""

from __future__ import annotations

import atexit
from collections.abc import Callable
from typing import Any, ClassVar

from mindspore import nn
from msjax.probe.config import Config, ConfigError, load_config
from msjax.probe.dump import StepDump
from msprobe.core.common.exceptions import MsprobeException, ScopeException
from msprobe.core.common.log import invalid, log, log_end_banner
from msprobe.mindspore._ranks import current_rank
from msprobe.mindspore._recorder import Recorder
from msprobe.mindspore._wrapping import Api, Wrapping


class PrecisionDebugger:
    """The process's one debugger: later constructions return it unchanged. Arguments override the config file."""

    _instance: ClassVar[PrecisionDebugger | None] = None

    def __new__(cls, *args: Any, **kwargs: Any) -> PrecisionDebugger:
        return PrecisionDebugger._instance or super().__new__(cls)

    def __init__(
        self,
        config_path: str | None = None,
        task: str | None = None,
        dump_path: str | None = None,
        level: str | None = None,
        step: list[int | str] | None = None,
    ) -> None:
        if PrecisionDebugger._instance is self:
            return
        self._load: Callable[[], Config] = lambda: _checked_config(
            config_path, task=task, dump_path=dump_path, level=level, step=step
        )
        self.config = self._load()
        self.config.dump_path.mkdir(parents=True, exist_ok=True)
        self.model: Any = None
        self._step = self._overflows = 0
        self._ended = False
        self._custom_apis: dict[tuple[int, str], Api] = {}
        self._recorder: Recorder | None = None  # from a selected step's first start() to its step()
        self._wrapping: Wrapping | None = None  # from start() to stop()
        PrecisionDebugger._instance = self
        atexit.register(self._pause)

    @classmethod
    def _get(cls) -> PrecisionDebugger:
        if PrecisionDebugger._instance is None:
            raise MsprobeException(MsprobeException.INTERFACE_USAGE_ERROR, "Create a PrecisionDebugger first.")
        return PrecisionDebugger._instance

    @classmethod
    def start(cls, model: Any = None, token_range: Any = None, rank_id: int | None = None) -> None:
        """Begin recording, if this step and rank are selected.

        Cell and Primitive entries need `model`, a Cell or a list of them. `token_range`, a pair, limits recording to
        those calls of the model, counted from 0 and inclusive.
        """
        self = cls._get()
        if self._ended or self._wrapping is not None:
            return
        _check_start(model, token_range, rank_id)
        self.model = self.model if model is None else model
        if self.config.dump_enable is not None:  # the switch may be thrown while the script runs
            self.config = self._load()
        config, rank = self.config, current_rank() if rank_id is None else rank_id
        if config.is_over(self._step) or (config.task == "overflow_check" and self._overflows == config.overflow_nums):
            self._ended = True
            log_end_banner()
        elif config.selects(self._step, rank):
            if self.model is None and (config.level in ("L0", "mix") or token_range):
                raise invalid("model", "a Cell or a list of Cells at levels L0 and mix, or with 'token_range'", None)
            if self._recorder is None:
                self._recorder = Recorder(StepDump(config, self._step, rank, self._overflows))
                log(f"Step {self._step} is dumped to {self._recorder.dump.folder}.")
            self._wrapping = Wrapping(self._recorder, self.model, self._custom_apis.values(), token_range)

    @classmethod
    def stop(cls) -> None:
        """End recording, and write the files."""
        cls._get()._pause()

    @classmethod
    def step(cls) -> None:
        """End this step; the next one counts its calls from 0."""
        self = cls._get()
        self._pause()
        self._recorder = None
        self._step += 1

    def _pause(self) -> None:
        wrapping, self._wrapping = self._wrapping, None
        if wrapping is not None:
            wrapping.undo()
            wrapping.recorder.dump.write()
            self._overflows = wrapping.recorder.dump.overflows

    @classmethod
    def save(cls, variable: Any, name: str, save_backward: bool = True) -> None:
        """At level debug, record a tensor, a number or a nest of them, and with `save_backward` its gradient."""
        self = cls._get()
        if not isinstance(name, str):
            raise invalid("name", "a string", name)
        if self.config.level != "debug":
            return
        if self._wrapping is None:  # this level needs no start()
            self.start()
        if self._wrapping is not None:
            self._wrapping.recorder.save(variable, name, save_backward)

    @classmethod
    def set_init_step(cls, step: int) -> None:
        """Give the current step the number `step`."""
        if type(step) is not int or step < 0:
            raise invalid("step", "a non-negative integer", step)
        cls._get()._step = step

    @classmethod
    def register_custom_api(cls, module: Any, api: str, api_prefix: str | None = None) -> None:
        """From the next `start`, record the function `api` of `module` as `{api_prefix}.{api}`."""
        if not isinstance(api, str) or not callable(getattr(module, api, None)):
            raise invalid("api", f"the name of a function of {module!r}", api)
        prefix = api_prefix or getattr(module, "__name__", "Custom")
        cls._get()._custom_apis[id(module), api] = Api(module, api, f"{prefix}.{api}")

    @classmethod
    def restore_custom_api(cls, module: Any, api: str) -> None:
        """From the next `start`, no longer record a function given to `register_custom_api`."""
        cls._get()._custom_apis.pop((id(module), api), None)


def _checked_config(path: str | None, **overrides: Any) -> Config:
    try:
        return load_config(path, **overrides)
    except ConfigError as error:
        log(str(error), "ERROR")
        if error.key == "scope":
            raise ScopeException(ScopeException.InvalidScope, str(error)) from None
        raise MsprobeException(MsprobeException.INVALID_PARAM_ERROR, str(error)) from None


def _check_start(model: Any, token_range: Any, rank_id: Any) -> None:
    cells = model if isinstance(model, (list, tuple)) else [model]
    if model is not None and not all(isinstance(cell, nn.Cell) for cell in cells):
        raise invalid("model", "a Cell or a list of Cells", model)
    if token_range is not None:
        is_pair = isinstance(token_range, (list, tuple)) and list(map(type, token_range)) == [int, int]
        if not is_pair or not 0 <= token_range[0] <= token_range[1]:
            raise invalid("token_range", "a pair of integers with 0 <= first <= last", token_range)
    if rank_id is not None and (type(rank_id) is not int or rank_id < 0):
        raise invalid("rank_id", "a non-negative integer", rank_id)
