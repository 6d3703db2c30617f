"""Summaries of a run, as TensorBoard event files. Writing needs the `summary` extra."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np

from mindspore import log
from mindspore._checks import check_choice, check_int, check_tensor, check_type
from mindspore._ops.base import as_tensor, read, stop_gradient
from mindspore.common.tensor import Tensor
from mindspore.ops.primitives.summaries import training_records
from mindspore.train.callback.base import Callback, RunContext
from msjax.probe.dump import file_name

__all__ = ["SummaryRecord", "SummaryCollector"]

_PLUGINS = ("scalar", "image", "histogram", "tensor")
_DEFAULT_ITEMS = {"collect_metric": True, "collect_input_data": True, "histogram_regular": None}
# What only MindInsight shows; TensorBoard has no place for it.
_UNWRITTEN_ITEMS = ("collect_graph", "collect_dataset_graph", "collect_train_lineage", "collect_eval_lineage")


def _is_image(value: Tensor) -> bool:
    return value.ndim == 4 and value.shape[1] in (1, 3)


def _encode(plugin: str, tag: str, values: np.ndarray) -> Any:
    from tensorboardX import summary

    if plugin == "scalar":
        return summary.scalar(tag, values.item())
    finite = values[np.isfinite(values)]
    if plugin == "histogram":
        return summary.histogram(tag, finite, bins=30) if finite.size else summary.Summary()
    if plugin == "image":
        low, high = finite.min(initial=0), finite.max(initial=1)
        return summary.image(tag, np.nan_to_num((values - low) / (high - low)).clip(0, 1), dataformats="NCHW")
    shape = summary.TensorShapeProto(dim=[{"size": n} for n in values.shape])
    tensor = summary.TensorProto(dtype="DT_DOUBLE", tensor_shape=shape, tensor_content=values.tobytes())
    return summary.Summary(value=[{"tag": tag, "tensor": tensor}])


class SummaryRecord:
    """Collects values from `add_value` and the summary operators, and writes them to `log_dir` at each `record`.

    Writing stops before the file would pass `max_file_size` bytes, with an error if `raise_exception`.
    `export_options={"tensor_format": "npy"}` also saves each whole tensor as a NumPy file.
    """

    def __init__(
        self,
        log_dir: str,
        file_prefix: str = "events",
        file_suffix: str = "_MS",
        num_process: int = 32,
        network: Any = None,
        max_file_size: int | None = None,
        raise_exception: bool = False,
        export_options: dict[str, str | None] | None = None,
    ) -> None:
        try:
            from tensorboardX.event_file_writer import EventsWriter
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("Summaries need `pip install 'msjax[summary]'`.", name=error.name) from error

        owner, options = "SummaryRecord", export_options or {}
        for key, value in options.items():
            check_choice(owner, check_choice(owner, "export_options", key, ("tensor_format",)), value, ("npy", None))
        self._folder = Path(check_type(owner, "log_dir", log_dir, (str, Path))).resolve()
        self._folder.mkdir(parents=True, exist_ok=True)
        self._exports = self._folder / f"export_{time.time_ns()}" / "tensor" if any(options.values()) else None
        self._room = np.inf if max_file_size is None or max_file_size < 0 else max_file_size
        self._pending: dict[tuple[str, str], Tensor] = {}
        self.network, self.max_file_size, self.raise_exception = network, max_file_size, raise_exception
        # The writer names its file by the second, and two records may open within one.
        suffix = f".{time.time_ns()}{check_type(owner, 'file_suffix', file_suffix, str)}"
        self._writer = EventsWriter(str(self._folder / check_type(owner, "file_prefix", file_prefix, str)), suffix)
        self._path = next(path for path in self._folder.iterdir() if path.name.endswith(suffix))
        self.set_mode("train")

    def __enter__(self) -> Self:
        if self._writer is None:
            raise ValueError("This SummaryRecord is closed; make a new one.")
        return self

    def __exit__(self, *err: Any) -> None:
        self.close()

    @property
    def log_dir(self) -> str:
        """The path of the event file."""
        return str(self._path)

    def set_mode(self, mode: str) -> None:
        """In mode "train" the summary operators are heard, and in mode "eval" they are not."""
        if check_choice("SummaryRecord.set_mode", "mode", mode, ("train", "eval")) == "train":
            training_records.add(self)
        else:
            training_records.discard(self)

    def add_value(self, plugin: str, name: str, value: Tensor) -> None:
        """Note a "scalar", "image", "histogram" or "tensor"; a later value of the same name replaces it."""
        owner = "SummaryRecord.add_value"
        check_choice(owner, "plugin", plugin, _PLUGINS)
        if not name or not isinstance(name, str):
            raise ValueError(f"For '{owner}', 'name' must be a string that is not empty, but got {name!r}.")
        check_tensor(owner, "value", value)
        if (plugin == "scalar" and value.size != 1) or (plugin == "image" and not _is_image(value)):
            raise ValueError(f"For '{owner}', the {plugin} '{name}' cannot have shape {value.shape}.")
        self._pending[plugin, name] = stop_gradient(value)

    def record(self, step: int, train_network: Any = None, plugin_filter: Callable[[str], bool] | None = None) -> bool:
        """Write the noted values whose plugin passes `plugin_filter`, and forget all; false once closed."""
        check_int("SummaryRecord.record", "step", step)
        if self._writer is None:
            return False
        pending, self._pending = self._pending, {}
        for (plugin, name), value in pending.items():
            if plugin_filter is None or plugin_filter(plugin):
                values = read(value)
                self._write(step, _encode(plugin, name, values.astype(np.float64)))
                if plugin == "tensor" and self._exports is not None:
                    self._exports.mkdir(parents=True, exist_ok=True)
                    np.save(self._exports / f"{file_name(name)}_{step}.npy", values)
        return True

    def _write(self, step: int, summary: Any) -> None:
        from tensorboardX.proto.event_pb2 import Event

        event, had_room = Event(wall_time=time.time(), step=step, summary=summary), self._room >= 0
        self._room -= event.ByteSize() + 16  # each record is framed by its length and two checksums
        if self._room >= 0:
            self._writer.write_event(event)
        elif self.raise_exception:
            raise RuntimeError(f"The summary file {self._path} has reached its 'max_file_size'.")
        elif had_room:
            log.warning("The summary file %s has reached its 'max_file_size'; no more is written.", self._path)

    def flush(self) -> None:
        """Make sure that what was recorded is on disk."""
        if self._writer is not None:
            self._writer.flush()

    def close(self) -> None:
        """Flush and stop recording."""
        training_records.discard(self)
        if self._writer is not None:
            self._writer.close()
        self._writer, self._pending = None, {}


class SummaryCollector(Callback):
    """Records the first step of training and each `collect_freq`-th, and the metrics of an evaluation.

    A step's record holds the loss, the input if it is images, histograms of the parameters whose names match
    `histogram_regular` (by default the first five), and what the summary operators noted.
    """

    def __init__(
        self,
        summary_dir: str,
        collect_freq: int = 10,
        num_process: int = 32,
        collect_specified_data: dict[str, Any] | None = None,
        keep_default_action: bool = True,
        custom_lineage_data: dict[str, Any] | None = None,
        collect_tensor_freq: int | None = None,
        max_file_size: int | None = None,
        export_options: dict[str, str | None] | None = None,
    ) -> None:
        owner, given = "SummaryCollector", dict(collect_specified_data or {})
        if given.pop("collect_landscape", None):
            raise ValueError(f"For '{owner}', 'collect_landscape' is not supported.")
        for key in given:
            check_choice(owner, "collect_specified_data", key, (*_DEFAULT_ITEMS, *_UNWRITTEN_ITEMS))
        self._items = {**(_DEFAULT_ITEMS if keep_default_action else {}), **given}
        self._summary_dir = check_type(owner, "summary_dir", summary_dir, (str, Path))
        self._frequency = check_int(owner, "collect_freq", collect_freq, 1)
        self._tensor_frequency = check_int(owner, "collect_tensor_freq", collect_tensor_freq or collect_freq, 1)
        self._notes = custom_lineage_data or {}
        self._options: dict[str, Any] = {"max_file_size": max_file_size, "export_options": export_options}

    def __enter__(self) -> Self:
        from tensorboardX.summary import text

        self._record, self._is_first_step = SummaryRecord(self._summary_dir, **self._options), True
        for key, value in self._notes.items():
            self._record._write(0, text(key, str(value)))
        return self

    def __exit__(self, *err: Any) -> None:
        self._record.close()

    def on_train_step_end(self, run_context: RunContext) -> None:
        state, first, self._is_first_step = run_context.original_args(), self._is_first_step, False
        due, tensors_due = (first or state.cur_step_num % n == 0 for n in (self._frequency, self._tensor_frequency))
        if due:
            self._collect(state)
        self._record.record(state.cur_step_num, plugin_filter=lambda kind: tensors_due if kind == "tensor" else due)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        self._record.flush()

    def on_eval_begin(self, run_context: RunContext) -> None:
        self._record.set_mode("eval")

    def on_eval_end(self, run_context: RunContext) -> None:
        state = run_context.original_args()
        for name, value in state.get("metrics", {}).items() if self._items.get("collect_metric") else ():
            if isinstance(value, (int, float, np.number)):
                self._record.add_value("scalar", f"{name}/eval", as_tensor(float(value)))
        self._record.record(state.get("cur_epoch_num") or 0)
        self._record.set_mode("train")

    def _collect(self, state: Any) -> None:
        loss, data = (
            value[0] if isinstance(value, (tuple, list)) and value else value
            for value in (state.get("net_outputs"), state.get("train_dataset_element"))
        )
        if self._items.get("collect_metric") and isinstance(loss, Tensor):
            self._record.add_value("scalar", "loss/auto", loss.float().mean())
        if self._items.get("collect_input_data") and isinstance(data, Tensor) and _is_image(data):
            self._record.add_value("image", "input_data/auto", data)
        optimizer = state.get("optimizer") or getattr(state.get("train_network"), "optimizer", None)
        if "histogram_regular" in self._items and optimizer is not None:
            pattern, parameters = self._items["histogram_regular"], optimizer.parameters
            for parameter in (
                parameters[:5] if pattern is None else (p for p in parameters if re.match(pattern, p.name))
            ):
                self._record.add_value("histogram", f"{parameter.name}/auto", parameter)
