"""msprobe's `config.json`, checked."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TASKS = ("statistics", "tensor", "structure", "overflow_check")
LEVELS = ("L0", "L1", "mix", "debug")
_DATA_MODES = ("all", "input", "output", "forward", "backward")
_LARGEST_INDEX = 10**6
_CELL_ENTRY = r"Cell\..+\.(forward|backward)\.\d+"
_API_ENTRY = r"(Functional|Tensor|Mint|MintFunctional|Primitive|Jit)\..+\.\d+\.(forward|backward)"
_SCOPES = {
    "L0": (_CELL_ENTRY, "'Cell.fc.Dense.forward.0'"),
    "L1": (_API_ENTRY, "'Functional.relu.0.forward'"),
    "mix": (f"{_CELL_ENTRY}|{_API_ENTRY}", "'Cell.fc.Dense.forward.0' or 'Functional.relu.0.forward'"),
}


class ConfigError(ValueError):
    """A setting is not one of its allowed values."""

    def __init__(self, key: str, allowed: str, value: Any) -> None:
        super().__init__(f"'{key}' must be {allowed}, but got {value!r}.")
        self.key = key


@dataclass(frozen=True)
class Config:
    """What to dump. Empty `steps`, `ranks`, `scope` and `names` (the file's `list`) select everything."""

    task: str
    dump_path: Path
    level: str
    steps: tuple[range, ...]
    ranks: tuple[range, ...]
    scope: tuple[str, ...]
    names: tuple[str, ...]
    tensor_names: tuple[str, ...]
    data_mode: tuple[str, ...]
    summary_mode: str
    precision: str
    overflow_nums: int
    extra_info: bool
    dump_enable: bool | None

    def selects(self, step: int, rank: int | None) -> bool:
        """Whether this step is dumped. A process with no rank is dumped whatever `ranks` holds."""
        ranked = rank is None or _within(rank, self.ranks)
        return self.dump_enable is not False and ranked and _within(step, self.steps)

    def is_over(self, step: int) -> bool:
        return bool(self.steps) and all(step >= span.stop for span in self.steps)


def load_config(path: str | os.PathLike[str] | None = None, **overrides: Any) -> Config:
    """The settings in the file at `path`, with the top-level keys in `overrides` replaced unless they are None."""
    settings: Any = {"dump_path": "./dump_path"}
    if path is not None:
        try:
            settings = json.loads(Path(path).read_bytes())
        except (OSError, TypeError, ValueError) as error:
            raise ConfigError("config_path", f"a readable JSON file ({error})", path) from None
    if not isinstance(settings, dict):
        raise ConfigError("config_path", "a file that holds a JSON object", path)
    settings = {key: value for source in (settings, overrides) for key, value in source.items() if value is not None}
    task, level = _choice(settings, "task", TASKS), _choice(settings, "level", LEVELS, "L1")
    section = settings.get(task, {})
    if not isinstance(section, dict):
        raise ConfigError(task, "an object with keys such as 'scope', 'list' and 'data_mode'", section)
    dump_path = settings.get("dump_path")
    if not dump_path or not isinstance(dump_path, (str, os.PathLike)):
        raise ConfigError("dump_path", "the path of a folder", dump_path)
    overflow_nums = section.get("overflow_nums", 1)
    if type(overflow_nums) is not int or not (overflow_nums > 0 or overflow_nums == -1):
        raise ConfigError("overflow_nums", "a positive integer, or -1 for no limit", overflow_nums)
    config = Config(
        task=task,
        dump_path=Path(dump_path).absolute(),
        level=level,
        steps=_ranges(settings, "step"),
        ranks=_ranges(settings, "rank"),
        scope=_scope(section, level),
        names=_strings(section, "list"),
        tensor_names=_strings(section, "tensor_list"),
        data_mode=_data_mode(section),
        summary_mode=_choice(section, "summary_mode", ("statistics", "md5", "xor")),
        precision=_choice(settings, "precision", ("low", "high")),
        overflow_nums=overflow_nums,
        extra_info=_flag(settings, "extra_info") is not False,
        dump_enable=_flag(settings, "dump_enable"),
    )
    # Every dump is asynchronous here; a file that msprobe refuses is refused all the same.
    if _flag(settings, "async_dump"):
        if config.summary_mode == "md5":
            raise ConfigError("summary_mode", "'statistics' or 'xor' when 'async_dump' is true", "md5")
        if task == "tensor" and level != "debug" and not config.names:
            raise ConfigError("list", "a non-empty list when 'async_dump' is true and 'task' is 'tensor'", [])
    return config


def _within(index: int, spans: Sequence[range]) -> bool:
    return not spans or any(index in span for span in spans)


def _choice(settings: dict[str, Any], key: str, choices: Sequence[str], default: str | None = None) -> str:
    value = settings.get(key, default or choices[0])
    if value not in choices:
        raise ConfigError(key, f"one of {', '.join(map(repr, choices))}", value)
    return value


def _flag(settings: dict[str, Any], key: str) -> bool | None:
    value = settings.get(key)
    if value is not None and not isinstance(value, bool):
        raise ConfigError(key, "true or false", value)
    return value


def _strings(settings: dict[str, Any], key: str) -> tuple[str, ...]:
    value = settings.get(key)
    if value is not None and not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise ConfigError(key, "a list of strings", value)
    return tuple(value or ())


def _ranges(settings: dict[str, Any], key: str) -> tuple[range, ...]:
    value = settings.get(key, [])
    error = ConfigError(key, f'a list of integers or rising ranges such as "0-2", from 0 to {_LARGEST_INDEX}', value)
    if not isinstance(value, list):
        raise error
    spans = []
    for item in value:
        found = re.fullmatch(r"(\d+)(?:-(\d+))?", str(item))
        if not found or not int(found[1]) <= int(found[2] or found[1]) <= _LARGEST_INDEX:
            raise error
        spans.append(range(int(found[1]), int(found[2] or found[1]) + 1))
    return tuple(spans)


def _scope(section: dict[str, Any], level: str) -> tuple[str, ...]:
    scope = _strings(section, "scope")
    if not scope or level not in _SCOPES:
        return ()
    pattern, example = _SCOPES[level]
    if len(scope) != 2 or not all(re.fullmatch(pattern, name) for name in scope):
        raise ConfigError("scope", f"empty, or two full entry names of level {level} such as {example}", list(scope))
    return scope


def _data_mode(section: dict[str, Any]) -> tuple[str, ...]:
    modes = section.get("data_mode") or ["all"]
    if modes != ["all"] and not (isinstance(modes, list) and all(mode in _DATA_MODES[1:] for mode in modes)):
        raise ConfigError("data_mode", f"['all'], or a list of some of {', '.join(map(repr, _DATA_MODES[1:]))}", modes)
    # Naming neither side of a pair selects both.
    pairs = (_DATA_MODES[1:3], _DATA_MODES[3:])
    return tuple(mode for pair in pairs for mode in ([mode for mode in pair if mode in modes] or pair))
