"""Reading a pickle as data. Nothing that it names is imported or called."""

import pickletools
from collections.abc import Callable
from typing import Any, NamedTuple

_LITERALS = {
    "BININT", "BININT1", "BININT2", "INT", "LONG", "LONG1", "LONG4", "BINFLOAT", "FLOAT", "NONE", "BINUNICODE",
    "SHORT_BINUNICODE", "BINUNICODE8", "UNICODE", "BINSTRING", "SHORT_BINSTRING", "STRING", "BINBYTES",
    "SHORT_BINBYTES", "BINBYTES8", "BYTEARRAY8",
}  # fmt: skip
_NEW: dict[str, Callable[[], Any]] = {
    "EMPTY_DICT": dict, "EMPTY_LIST": list, "EMPTY_SET": list, "EMPTY_TUPLE": tuple, "NEWTRUE": lambda: True,
    "NEWFALSE": bool,
}  # fmt: skip


class Global(NamedTuple):
    """A class or function that the pickle names."""

    name: str


def read_pickle(file: Any, call: Callable[[Any, Any], Any], persistent: Callable[[Any], Any]) -> Any:
    """The next pickle in `file`. `call(function, arguments)` stands in for each call; objects' states are dropped.

    Dicts keep only their string keys, since hashing a crafted tuple can take forever. A damaged pickle raises
    ValueError, LookupError, TypeError or AttributeError.
    """
    stack: list[Any] = []
    below: list[list[Any]] = []
    memo: dict[int, Any] = {}
    argument: Any
    for opcode, argument, _ in pickletools.genops(file):
        name = opcode.name
        items: list[Any] = []
        if pickletools.markobject in opcode.stack_before:
            items, stack = stack, below.pop()
        elif name in ("TUPLE1", "TUPLE2", "TUPLE3", "APPEND", "SETITEM", "REDUCE", "NEWOBJ", "NEWOBJ_EX"):
            count = len(opcode.stack_before) - (name in ("APPEND", "SETITEM"))
            items = [stack.pop() for _ in range(count)][::-1]

        if name in _LITERALS:
            stack.append(argument)
        elif name in _NEW:
            stack.append(_NEW[name]())
        elif name == "MARK":
            below.append(stack)
            stack = []
        elif name.startswith("TUPLE") or name == "FROZENSET":
            stack.append(tuple(items))
        elif name in ("APPEND", "APPENDS", "ADDITEMS"):
            if isinstance(stack[-1], list):
                stack[-1].extend(items)
        elif name in ("SETITEM", "SETITEMS"):
            if isinstance(stack[-1], dict):
                stack[-1].update(pair for pair in zip(items[::2], items[1::2]) if isinstance(pair[0], str))
        elif name in ("BINPUT", "LONG_BINPUT", "MEMOIZE"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif name in ("BINGET", "LONG_BINGET"):
            stack.append(memo[argument])
        elif name == "GLOBAL":
            stack.append(Global(argument.replace(" ", ".")))
        elif name == "STACK_GLOBAL":
            stack.append(Global(".".join([stack.pop(-2), stack.pop()])))
        elif name in ("REDUCE", "NEWOBJ", "NEWOBJ_EX"):
            stack.append(call(items[0], items[1]))
        elif name == "BINPERSID":
            stack.append(persistent(stack.pop()))
        elif name in ("BUILD", "POP"):
            stack.pop()
        elif name not in ("PROTO", "FRAME", "STOP", "POP_MARK"):
            raise ValueError(f"its pickle uses the instruction {name}")
    return stack.pop()
