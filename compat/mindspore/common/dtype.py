"""MindSpore's data types."""

from mindspore._dtype import *  # noqa: F403
from mindspore._dtype import (  # noqa: F401
    BFloat,
    Bool,
    Complex,
    Float,
    Number,
    UInt,
    __all__,
    all_types,
    complex_type,
    float_type,
    int_type,
    issubclass_,
    number_type,
    tensor,
    uint_type,
)  # fmt: skip
