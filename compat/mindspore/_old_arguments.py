"""Decorators that let a function take its arguments as MindSpore 1.x spelled them."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from mindspore._api import is_1x

Function = TypeVar("Function", bound=Callable[..., Any])


def old_keywords(**new_names: str | None) -> Callable[[Function], Function]:
    """Accept each old keyword under its new name; one mapped to None never changed a result, and is dropped."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            for old in new_names.keys() & kwargs.keys():
                value, new = kwargs.pop(old), new_names[old]
                if new in kwargs:
                    raise TypeError(f"{function.__qualname__}() got both '{new}' and its old name '{old}'.")
                if new is not None:
                    kwargs[new] = value
            return function(*args, **kwargs)

        vars(call)["old_keywords"] = (*getattr(function, "old_keywords", ()), *new_names)  # for `msjax check`
        return cast(Function, call)

    return decorate


def old_order(after: int, *names: str) -> Callable[[Function], Function]:
    """Under `--api 1.x`, the positional arguments that follow the first `after` (counting `self`) are `names`."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if not is_1x() or len(args) > after + len(names):
                return function(*args, **kwargs)
            return function(*args[:after], **dict(zip(names, args[after:])), **kwargs)

        return cast(Function, call)

    return decorate
