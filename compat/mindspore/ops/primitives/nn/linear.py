"""Affine operators and table lookups."""

from mindspore._checks import check_choice
from mindspore._ops.base import Tensor, dispatch
from mindspore._ops.nn import linear as _ops
from mindspore.ops.primitive import Primitive
from msjax.ops.dense import bias_add
from msjax.ops.embedding import embedding_or_zeros

__all__ = ["Dense", "BiasAdd", "EmbeddingLookup"]


class Dense(Primitive):
    """See `dense`."""

    __call__ = staticmethod(_ops.dense)


class BiasAdd(Primitive):
    """Add a vector along the channel axis."""

    def __init__(self, data_format: str = "NCHW") -> None:
        super().__init__()
        self.data_format = check_choice("BiasAdd", "data_format", data_format, ("NCHW", "NHWC", "NCDHW"))

    def __call__(self, input_x: Tensor, bias: Tensor) -> Tensor:
        return dispatch(bias_add, input_x, bias, axis=-1 if self.data_format == "NHWC" else 1)


class EmbeddingLookup(Primitive):
    """The rows `input_indices - offset` of a table, and zeros for those that it lacks."""

    def __call__(self, input_params: Tensor, input_indices: Tensor, offset: int) -> Tensor:
        _ops.note_sparse_gradient(input_params)
        return dispatch(embedding_or_zeros, input_params, input_indices, offset)
