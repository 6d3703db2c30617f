"""Embedding layers."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_bool, check_choice, check_int, check_number
from mindspore._old_arguments import old_keywords
from mindspore._ops.base import check_indices, dispatch
from mindspore.common.initializer import initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops import embedding as kernels
from msjax.ops.normalization import clip_norms

__all__ = ["Embedding", "EmbeddingLookup", "MultiFieldEmbeddingLookup"]


class Embedding(Cell):
    """A learned table of vectors. Row `padding_idx` starts at zero, but does get gradients.

    With `use_one_hot`, an id out of range gives zeros instead of an error. As in MindSpore, the table has the dtype of
    `embedding_table`, float32 for an initializer, whatever `dtype` says.
    """

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Any = "normal",
        dtype: Any = mstype.float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        self.vocab_size = check_int("Embedding", "vocab_size", vocab_size, 1)
        self.embedding_size = check_int("Embedding", "embedding_size", embedding_size, 1)
        self.use_one_hot = check_bool("Embedding", "use_one_hot", use_one_hot)
        self.dtype, self.padding_idx = dtype, padding_idx
        table = initializer(embedding_table, (vocab_size, embedding_size))
        if padding_idx is not None:
            values = table.asnumpy()
            values[check_int("Embedding", "padding_idx", padding_idx, 0, vocab_size - 1)] = 0
            table = Tensor(values, table.dtype)
        self.embedding_table = Parameter(table, name="embedding_table")
        self.gather = ops.Gather()  # parallel scripts shard it

    def construct(self, ids: Tensor) -> Tensor:
        table = self.embedding_table
        if self.gather.in_strategy is not None:
            return self.gather(table, ids.reshape(-1), 0).reshape(*ids.shape, -1)
        if self.use_one_hot:
            return dispatch(kernels.embedding_or_zeros, table, ids)
        rows = dispatch(kernels.embedding, table, ids, checked=True)
        check_indices("Embedding", ids, -table.shape[0], table.shape[0])
        return rows

    def extend_repr(self) -> str:
        return (
            f"vocab_size={self.vocab_size}, embedding_size={self.embedding_size}, use_one_hot={self.use_one_hot}, "
            f"embedding_table={self.embedding_table}, dtype={self.dtype}, padding_idx={self.padding_idx}"
        )


class EmbeddingLookup(Cell):
    """A learned table that gives zeros for an index out of range, and clips each vector's norm to `max_norm`.

    With `sparse`, the lazy optimizers change only the rows that a step used. `target`, `slice_mode` and `manual_shapes`
    say where MindSpore stores the table; here it is whole.
    """

    BATCH_SLICE = "batch_slice"
    FIELD_SLICE = "field_slice"
    TABLE_ROW_SLICE = "table_row_slice"
    TABLE_COLUMN_SLICE = "table_column_slice"

    @old_keywords(vocab_cache_size=None)
    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        param_init: Any = "normal",
        target: str = "CPU",
        slice_mode: str = "batch_slice",
        manual_shapes: tuple[int, ...] | None = None,
        max_norm: float | None = None,
        sparse: bool = True,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.vocab_size = check_int(name, "vocab_size", vocab_size, 1)
        self.embedding_size = check_int(name, "embedding_size", embedding_size, 1)
        self.target = check_choice(name, "target", target, ("CPU", "DEVICE"))
        self.sparse = check_bool(name, "sparse", sparse)
        self.slice_mode, self.manual_shapes = slice_mode, manual_shapes
        self.max_norm = None if max_norm is None else check_number(name, "max_norm", max_norm, 0, open_low=True)
        table = initializer(param_init, (vocab_size, embedding_size), dtype)
        self.embedding_table = Parameter(table, name="embedding_table")
        self.embeddinglookup = ops.EmbeddingLookup()

    def construct(self, indices: Tensor) -> Tensor:
        if self.sparse:
            rows = self.embeddinglookup(self.embedding_table, indices, 0)
        else:
            rows = dispatch(kernels.embedding_or_zeros, self.embedding_table, indices)
        return rows if self.max_norm is None else dispatch(clip_norms, rows, self.max_norm, axis=-1)


class MultiFieldEmbeddingLookup(EmbeddingLookup):
    """Look up `(batch, n)` indices, weight the vectors, and reduce them by field with "SUM", "MEAN" or "MAX"."""

    OPERATOR_SUM = "SUM"
    OPERATOR_MEAN = "MEAN"
    OPERATOR_MAX = "MAX"

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        field_size: int,
        param_init: Any = "normal",
        target: str = "CPU",
        slice_mode: str = "batch_slice",
        feature_num_list: tuple[int, ...] | None = None,
        max_norm: float | None = None,
        sparse: bool = True,
        operator: str = "SUM",
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__(
            vocab_size, embedding_size, param_init, target, slice_mode, feature_num_list, max_norm, sparse, dtype
        )
        self.field_size = check_int(self.cls_name, "field_size", field_size, 1)
        self.operator = check_choice(self.cls_name, "operator", operator, ("SUM", "MEAN", "MAX"))

    def construct(self, input_indices: Tensor, input_values: Tensor, field_ids: Tensor) -> Tensor:  # type: ignore[override]
        rows = super().construct(input_indices)
        return dispatch(
            kernels.combine_fields, rows, input_values, field_ids, count=self.field_size, operator=self.operator
        )
