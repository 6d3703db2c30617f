"""Protobuf message classes from a table of fields, with no generated code."""

from collections.abc import Mapping
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_Field = descriptor_pb2.FieldDescriptorProto


def message_class(package: str, messages: Mapping[str, str]) -> Any:
    """The class of the first message. A field is `name:number:type`, and a `*` before its type repeats it.

    A message whose name ends in "Entry" is the key and value of a map in the first.
    """
    file = descriptor_pb2.FileDescriptorProto(name=f"{package}.proto", package=package, syntax="proto2")
    for name, fields in messages.items():
        is_map = name.endswith("Entry")
        message = (file.message_type[0].nested_type if is_map else file.message_type).add(name=name)
        message.options.map_entry = is_map
        for own_name, number, kind in (entry.split(":") for entry in fields.split()):
            label = _Field.LABEL_REPEATED if kind.startswith("*") else _Field.LABEL_OPTIONAL
            added, kind = message.field.add(name=own_name, number=int(number), label=label), kind.lstrip("*")
            if kind in messages:
                added.type, added.type_name = _Field.TYPE_MESSAGE, kind
            else:
                added.type = _Field.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{package}.{file.message_type[0].name}"))
