"""Mixed precision: converting functions by operator lists, and loss scaling."""

from msjax.amp.conversion import convert, convert_model
from msjax.amp.loss_scale import DynamicLossScale, all_finite
from msjax.amp.policy import (
    CastPolicy,
    list_conditional_fp32_ops,
    list_fp32_ops,
    list_neutral_ops,
    list_target_dtype_ops,
    list_widest_type_ops,
)  # fmt: skip
