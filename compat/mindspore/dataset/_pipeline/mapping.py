"""`map`: transforms and users' functions applied to each row."""

import dataclasses
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_bool
from mindspore.dataset import callback, config
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.chunks import Chunk, Column, Row
from mindspore.dataset._pipeline.dataset import Dataset, Names, name_list, positions
from mindspore.dataset._pipeline.nodes import SameRowsDataset, distinct
from mindspore.dataset._pipeline.run import Pass
from mindspore.dataset._pipeline.stages import Task, failure
from mindspore.dataset.config import ErrorSamplesMode
from mindspore.dataset.transforms._base import TensorOperation, apply, flatten, is_builtin, operation_name


@dataclasses.dataclass(frozen=True)
class Layout:
    """Where a function's inputs come from and its outputs go.

    As many outputs as inputs take their places; otherwise the outputs come first, then the untouched columns.
    """

    inputs: list[int]
    outputs: list[str]

    def arrange(self, columns: Sequence, results: Sequence) -> list:
        if len(self.inputs) != len(self.outputs):
            return [*results, *(column for i, column in enumerate(columns) if i not in self.inputs)]
        replaced = dict(zip(self.inputs, results))
        return [replaced.get(i, column) for i, column in enumerate(columns)]

    def check_count(self, results: Sequence) -> None:
        if len(results) != len(self.outputs):
            raise ValueError(f"it returned {len(results)} value(s) for the output columns {self.outputs}")


class _Mapper:
    """Runs the operations on a chunk: row by row, except for a tail of transforms that take all rows at once."""

    def __init__(self, operations: list[Callable], layout: Layout) -> None:
        self._layout = layout
        self._mode = config.get_error_samples_mode()
        self._hooks = config._settings["debug_hooks"]
        self._operations = operations if self._hooks else _fused(operations)
        self._split = len(self._operations)
        if len(layout.outputs) == 1 and self._mode == ErrorSamplesMode.RETURN and not self._hooks:
            while self._split and _takes_stacks(self._operations[self._split - 1]):
                self._split -= 1

    def _run_row(self, operations: Sequence[Callable], row: Row) -> Row:
        operation = None
        try:
            for operation in operations:
                row = self._run_hooked(operation, row) if self._hooks else apply(operation, row)
            self._layout.check_count(row)
            # Users' functions may return a buffer that they fill again, so their results are copied.
            ours = isinstance(operation, TensorOperation) and operation._is_pure()
            return [np.asarray(v, order="C") if ours and type(v) is np.ndarray else chunks.as_value(v) for v in row]
        except Exception as error:
            raise failure(f"The map operation '{operation_name(operation)}'", error) from error

    def _run_hooked(self, operation: Callable, row: Row) -> Row:
        for is_first in (True, False):
            row = row if is_first else apply(operation, row)
            for hook in self._hooks:
                hook.set_previous_op_name(operation_name(operation))
                hook.set_is_first(is_first)
                hook(*row)
        return row

    def _run_rows(self, operations: Sequence[Callable], task: Task, columns: Chunk) -> tuple[list, Exception | None]:
        """One result per row up to the first fault; None stands for a row whose fault is tolerated."""
        results: list[Row | None] = []
        for offset, row in enumerate(chunks.rows_of([columns])):
            task.enter_row(offset)
            try:
                results.append(self._run_row(operations, row))
            except RuntimeError as error:
                if self._mode == ErrorSamplesMode.RETURN:
                    return results, error
                results.append(None)
        return results, None

    def _run_stacked(self, column: Column) -> np.ndarray | None:
        stack = chunks.stacked(column)
        if not isinstance(stack, np.ndarray):
            return None
        try:
            for operation in self._operations[self._split :]:
                stack = operation._apply_stack(stack)  # type: ignore[attr-defined]
        except (TypeError, ValueError, RuntimeError):
            return None  # row by row, the fault is found again and named
        return np.ascontiguousarray(stack)

    def __call__(self, task: Task) -> tuple[Chunk, Exception | None]:
        chunk, error = task.piece, None
        columns = [chunk[i] for i in self._layout.inputs]
        if self._split:
            results, error = self._run_rows(self._operations[: self._split], task, columns)
            if self._mode != ErrorSamplesMode.RETURN:
                return self._tolerate(chunk, results), None
            columns = chunks.from_rows(results)
        if columns and self._split < len(self._operations):
            stack = self._run_stacked(columns[0]) if len(columns) == 1 else None
            if stack is None:
                results, earlier_error = self._run_rows(self._operations[self._split :], task, columns)
                columns, error = chunks.from_rows(results), earlier_error or error
            else:
                columns = [stack]
        done = chunks.length(columns)
        return self._layout.arrange(chunks.cut(chunk, 0, done), columns) if done else [], error

    def _tolerate(self, chunk: Chunk, results: list) -> Chunk:
        width = len(chunk) - len(self._layout.inputs) + len(self._layout.outputs)
        pairs = zip(chunks.rows_of([chunk]), results)
        return chunks.from_rows(
            [[None] * width if new is None else self._layout.arrange(old, new) for old, new in pairs]
        )


def _takes_stacks(operation: Any) -> bool:
    return is_builtin(operation) and operation._takes_stacks


def _fused(operations: list[Any]) -> list[Callable]:
    """The operations, with each neighbouring pair that has a quicker equivalent replaced by it."""
    fused: list[Any] = []
    for operation in operations:
        both = fused[-1]._fuse(operation) if fused and is_builtin(fused[-1]) and is_builtin(operation) else None
        if both is None:
            fused.append(operation)
        else:
            fused[-1] = both
    return fused


def _without_faults(stream: Iterator[Chunk], replace: bool) -> Iterator[Chunk]:
    """Drop the rows that failed; with `replace`, make up for each with a copy of a neighbour."""
    owed, last_good = 0, None
    for row in chunks.rows_of(stream):
        if row[0] is None:
            owed += replace
        else:
            last_good = [chunks.as_value(value) for value in row] if replace else None
            yield chunks.from_rows([row])
        while owed and last_good is not None:
            owed -= 1
            yield chunks.from_rows([[chunks.as_value(value) for value in last_good]])
    if owed:
        raise RuntimeError("Every row failed in 'map', so none is left to replace them with.")


class MapDataset(SameRowsDataset):
    """See `Dataset.map`. `max_rowsize`, `cache` and `offload` only tune MindSpore's runtime."""

    def __init__(
        self,
        input_dataset: Dataset,
        operations: Any = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        num_parallel_workers: int | None = None,
        python_multiprocessing: bool = False,
        cache: Any = None,
        callbacks: Any = None,
        max_rowsize: Any = None,
        offload: bool | None = None,
    ) -> None:
        super().__init__([input_dataset], num_parallel_workers)
        self.operations = flatten("map", operations if isinstance(operations, (list, tuple)) else [operations])
        self.input_columns = name_list("map", "input_columns", input_columns)
        self.output_columns = name_list("map", "output_columns", output_columns)
        self.python_multiprocessing = check_bool("map", "python_multiprocessing", python_multiprocessing)
        self.callbacks = callback.callback_list(callbacks)
        self._holds_rows_back = bool(self.callbacks)

    def _layout(self, names: list[str]) -> Layout:
        inputs = self.input_columns or names[:1]
        return Layout(positions("map", inputs, names), self.output_columns or inputs)

    def get_col_names(self) -> list[str]:
        names = self.children[0].get_col_names()
        layout = self._layout(names)
        return distinct("map", layout.arrange(names, layout.outputs))

    def _users_code(self) -> Any:
        return self.operations

    def _random_names(self) -> list[str]:
        return [type(op).__name__ for op in self.operations if is_builtin(op) and op._is_random()]  # type: ignore[attr-defined]

    def _salt(self) -> int:
        """Equal for the same random transforms on another column, so that a seed aligns an image and its mask."""
        names = self._random_names()
        repeats = sum(
            isinstance(node, MapDataset) and (node.input_columns, node._random_names()) == (self.input_columns, names)
            for node in self._nodes()
        )
        return zlib.crc32(repr((names, repeats)).encode())

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        run, child = this_pass.run, self.children[0]
        users_code = not all(is_builtin(op) and op._is_pure() for op in self.operations)  # type: ignore[attr-defined]
        mapper = _Mapper(self.operations, self._layout(child.get_col_names()))
        stream = child._chunks(this_pass)
        if self.callbacks and not run.probing:
            stream = callback.announced(stream, self.callbacks, this_pass)
        forks = users_code and self.python_multiprocessing
        stage = self._stage_for(run, mapper, self.num_parallel_workers, users_code=users_code, forks=forks)
        key = (*this_pass.augmentation, self._salt()) if run.seeded and self._random_names() else None
        stream = stage.process(this_pass.epoch, chunks.Cutter(stream).up_to, key)
        mode = config.get_error_samples_mode()
        return stream if mode == ErrorSamplesMode.RETURN else _without_faults(stream, mode == ErrorSamplesMode.REPLACE)
