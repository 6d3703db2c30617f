"""MindSpore's private argument checks, which many scripts import. 1.x has them on `Validator`, 2.x on the module."""

from __future__ import annotations

import enum
import functools
import inspect
import math
import operator
import re
import sys
from collections.abc import Callable
from typing import Any

from mindspore import _checks
from mindspore import _dtype as mstype


class Rel(enum.IntEnum):
    """A relation between a value and a bound, a range or a collection."""

    EQ, NE, LT, LE, GT, GE, INC_NEITHER, INC_LEFT, INC_RIGHT, INC_BOTH, IN, NOT_IN = range(1, 13)


EQ, NE, LT, LE, GT, GE, INC_NEITHER, INC_LEFT, INC_RIGHT, INC_BOTH, IN, NOT_IN = Rel
_COMPARISONS: dict[int, tuple[Callable[[Any, Any], bool], str]] = {
    EQ: (operator.eq, "=="), NE: (operator.ne, "!="), LT: (operator.lt, "<"), LE: (operator.le, "<="),
    GT: (operator.gt, ">"), GE: (operator.ge, ">="), IN: (lambda a, b: a in b, "in"),
    NOT_IN: (lambda a, b: a not in b, "not in"),
}  # fmt: skip
Name = str | None


def _owner(prim_name: Name) -> str:
    return prim_name or "this call"


def check(
    arg_name: Name,
    arg_value: Any,
    value_name: Name,
    value: Any,
    rel: int = EQ,
    prim_name: Name = None,
    excp_cls: Any = ValueError,
) -> Any:
    holds, symbol = _COMPARISONS[rel]
    if not holds(arg_value, value):
        raise excp_cls(f"For '{_owner(prim_name)}', '{arg_name}' must be {symbol} {value}, but got {arg_value}.")
    return arg_value


def check_value_type(arg_name: Name, arg_value: Any, valid_types: Any, prim_name: Name = None) -> Any:
    return _checks.check_type(_owner(prim_name), arg_name or "the value", arg_value, valid_types)


def _typed(kind: Any, arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> Any:
    return check_value_type(arg_name, arg_value, kind, prim_name)


def _compared(kind: Any, arg_value: Any, value: Any, rel: int, arg_name: Name = None, prim_name: Name = None) -> Any:
    return check(arg_name, _typed(kind, arg_value, arg_name, prim_name), None, value, rel, prim_name)


def _signed(kind: Any, rel: int, arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> Any:
    return _compared(kind, arg_value, 0, rel, arg_name, prim_name)


def _ranged(
    kind: Any,
    arg_value: Any,
    lower_limit: Any,
    upper_limit: Any,
    rel: int,
    arg_name: Name = None,
    prim_name: Name = None,
) -> Any:
    _compared(kind, arg_value, lower_limit, GE if rel in (INC_LEFT, INC_BOTH) else GT, arg_name, prim_name)
    return _compared(kind, arg_value, upper_limit, LE if rel in (INC_RIGHT, INC_BOTH) else LT, arg_name, prim_name)


_bind = functools.partial
_NUMBER = (int, float)
check_is_int, check_is_float, check_bool = _bind(_typed, int), _bind(_typed, float), _bind(_typed, bool)
check_int, check_float = _bind(_compared, int), _bind(_compared, float)
check_int_range, check_float_range = _bind(_ranged, int), _bind(_ranged, float)
check_positive_int, check_non_negative_int = _bind(_signed, int, GT), _bind(_signed, int, GE)
check_negative_int, check_non_positive_int = _bind(_signed, int, LT), _bind(_signed, int, LE)
check_positive_float, check_non_negative_float = _bind(_signed, float, GT), _bind(_signed, float, GE)
check_int_positive, check_int_non_negative = check_positive_int, check_non_negative_int  # 1.0


def check_is_number(arg_value: Any, arg_type: Any, arg_name: Name = None, prim_name: Name = None) -> Any:
    return _typed(arg_type, arg_value, arg_name, prim_name)


def check_float_legal_value(arg_name: Name, arg_value: Any, prim_name: Name = None) -> float:
    return _ranged(float, arg_value, -math.inf, math.inf, INC_NEITHER, arg_name, prim_name)


def check_float_positive(arg_name: Name, arg_value: Any, prim_name: Name = None) -> float:
    return check_positive_float(arg_value, arg_name, prim_name)


def check_equal_int(arg_value: Any, value: int, arg_name: Name = None, prim_name: Name = None) -> int:
    return check_int(arg_value, value, EQ, arg_name, prim_name)


def check_integer(arg_name: Name, arg_value: Any, value: int, rel: int, prim_name: Name = None) -> int:
    return check_int(arg_value, value, rel, arg_name, prim_name)


def check_number(arg_name: Name, arg_value: Any, value: Any, rel: int, prim_name: Name = None) -> Any:
    return _compared(_NUMBER, arg_value, value, rel, arg_name, prim_name)


def check_number_range(arg_name: Name, arg_value: Any, lower: Any, upper: Any, rel: int, prim_name: Name = None) -> Any:
    return _ranged(_NUMBER, arg_value, lower, upper, rel, arg_name, prim_name)


def check_positive_int_sequence(sequence: Any, arg_name: Name = None, prim_name: Name = None) -> Any:
    for item in sequence:
        check_positive_int(item, arg_name, prim_name)
    return sequence


def check_string(arg_value: Any, valid_values: Any, arg_name: Name = None, prim_name: Name = None) -> str:
    return _checks.check_choice(_owner(prim_name), arg_name or "the value", arg_value, valid_values)


def check_str_by_regular(target: str, reg: Any = None, flag: int = re.ASCII, prim_name: Name = None) -> bool:
    if re.match(reg or r"^[\w.]*$", target, flag) is None:
        raise ValueError(f"For '{_owner(prim_name)}', {target!r} does not match the pattern {reg!r}.")
    return True


def check_isinstance(arg_name: Name, arg_value: Any, classes: Any) -> Any:
    if not isinstance(arg_value, classes):
        raise ValueError(f"'{arg_name}' must be an instance of {classes}, but got {type(arg_value).__name__}.")
    return arg_value


def check_subclass(
    arg_name: Name, type_: Any, template_types: Any, prim_name: Name = None, addition_error_info: Any = None
) -> None:
    templates = template_types if isinstance(template_types, (tuple, list)) else (template_types,)
    if not any(mstype.issubclass_(type_, template) for template in templates):
        raise TypeError(f"For '{_owner(prim_name)}', '{arg_name}' must be one of {list(templates)}, but got {type_}.")


def check_type_name(arg_name: Name, arg_type: Any, valid_types: Any, prim_name: Name = None) -> Any:
    element = arg_type.element_type() if isinstance(arg_type, mstype.TensorType) else arg_type
    check_subclass(arg_name, element, valid_types, prim_name)
    return element


check_tensor_dtype_valid = check_type_name


def twice(arg_value: Any) -> tuple[int, ...]:
    """Two positive integers, from two or from one to repeat."""
    return _checks.int_tuple("twice", "the value", arg_value, 2, 1)


def triple(arg_value: Any) -> tuple[int, ...]:
    """Three positive integers, from three or from one to repeat."""
    return _checks.int_tuple("triple", "the value", arg_value, 3, 1)


def args_type_check(*type_args: Any, **type_kwargs: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator that checks the types of a function's arguments; None always passes."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(function)
        types = {**dict(zip(signature.parameters, type_args)), **type_kwargs}

        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            for name, value in {**signature.bind(*args, **kwargs).arguments, **kwargs}.items():
                if value is not None and not isinstance(value, types.get(name, object)):
                    raise TypeError(f"'{name}' must be of type {types[name]}, but got {type(value).__name__}.")
            return function(*args, **kwargs)

        return checked

    return decorate


Validator = sys.modules[__name__]
