"""Operator classes on ids: classes, tokens and the keys of embedding tables."""

from mindspore import _ops
from mindspore._checks import check_int
from mindspore._ops.arguments import DType, index_input
from mindspore._ops.base import Tensor, dispatch
from mindspore.ops.primitive import Primitive
from msjax.ops import scattering as kernels

__all__ = ["ConfusionMatrix", "NoRepeatNGram", "SubAndFilter", "MapUniform"]


class ConfusionMatrix(Primitive):
    """The summed weight of the samples of each label (row) and prediction (column)."""

    def __init__(self, num_classes: int, dtype: DType = "int32") -> None:
        super().__init__()
        self.num_classes, self.dtype = num_classes, dtype

    def __call__(self, labels: Tensor, predictions: Tensor, weights: Tensor | None = None) -> Tensor:
        weights = _ops.cast(_ops.ones_like(labels) if weights is None else weights, self.dtype)
        return _ops.scatter_nd(_ops.stack([labels, predictions], 1), weights, (self.num_classes, self.num_classes))


class NoRepeatNGram(Primitive):
    """Give the lowest score to each next token that would repeat an n-gram of its sequence."""

    def __init__(self, ngram_size: int = 1) -> None:
        super().__init__()
        self.ngram_size = check_int(self.name, "ngram_size", ngram_size, 1)

    def __call__(self, state_seq: Tensor, log_probs: Tensor) -> Tensor:
        return dispatch(kernels.ban_repeated_ngrams, index_input(self.name, state_seq), log_probs, size=self.ngram_size)


class SubAndFilter(Primitive):
    """The values of `input_x - offset` that lie in `[0, max_num)`, and their positions."""

    def __call__(self, input_x: Tensor, max_num: int, offset: int) -> tuple[Tensor, Tensor]:
        shifted = _ops.sub(input_x, offset)
        (kept,) = _ops.nonzero((shifted >= 0) & (shifted < max_num), as_tuple=True)
        return _ops.gather(shifted, kept, 0), _ops.cast(kept, input_x.dtype)


class MapUniform(Primitive):
    """Deal keys out to `group_num` ranges of `per_group_size` ids."""

    def __call__(self, input: Tensor, per_group_size: int, group_num: int) -> Tensor:
        return input % group_num * per_group_size + input // group_num
