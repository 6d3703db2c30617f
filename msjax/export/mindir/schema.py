"""The fields and codes of MindIR that are used here. protobuf keeps all other fields as they are."""

import ml_dtypes
import numpy as np

from msjax.protobufs import message_class

_MESSAGES = {
    "Model": "ir_version:1:string producer_name:2:string producer_version:3:string model_version:5:string "
    "doc_string:6:string graph:7:Graph functions:8:*Graph little_endian:10:bool primitives:12:*Primitive "
    "mind_ir_version:13:int64 user_info:14:*UserInfoEntry",
    "UserInfoEntry": "key:1:string value:2:string",
    "Graph": "node:1:*Node name:2:string parameter:3:*Tensor input:5:*ValueInfo output:6:*ValueInfo "
    "attribute:8:*Attribute",
    "Node": "input:1:*string output:2:*string name:3:string op_type:4:string attribute:5:*Attribute domain:7:string",
    "Primitive": "name:1:string op_type:2:string attribute:3:*Attribute instance_name:4:string prim_type:5:int32",
    "ValueInfo": "name:1:string tensor:2:*Tensor",
    "Tensor": "dims:1:*int64 data_type:2:int32 name:7:string raw_data:9:bytes external_data:12:ExternalData "
    "ref_key:13:string compression_type:16:int32",
    "ExternalData": "location:1:string offset:2:int64 length:3:int64",
    "Attribute": "name:1:string f:2:float i:3:int64 d:4:double s:5:bytes t:6:Tensor floats:8:*float doubles:9:*double "
    "ints:10:*int64 strings:11:*bytes tensors:12:*Tensor ref_attr_name:15:string type:16:int32 values:17:*Attribute",
}

# Tensors and scalar attributes share these codes.
FLOAT, INT64, STRING, BOOL, DOUBLE = 1, 7, 8, 9, 11
TENSOR, TENSORS, TUPLE, LIST, STATE_TOKEN, IO_TOKEN, NONE = 17, 19, 20, 21, 23, 24, 25
DTYPES = {
    code: np.dtype(name)
    for code, name in {
        1: "f4", 2: "u1", 3: "i1", 4: "u2", 5: "i2", 6: "i4", 7: "i8", 9: "?", 10: "f2", 11: "f8", 12: "u4", 13: "u8",
        14: "c8", 15: "c16", 16: ml_dtypes.bfloat16, 17: "f8",
    }.items()
}  # fmt: skip
# A dtype that is an operator's argument has another code.
TYPE_IDS = {
    code: np.dtype(name)
    for code, name in {
        30: "?", 32: "i1", 33: "i2", 34: "i4", 35: "i8", 37: "u1", 38: "u2", 39: "u4", 40: "u8", 42: "f2", 43: "f4",
        44: "f8", 45: ml_dtypes.bfloat16, 48: "c8", 49: "c16",
    }.items()
}  # fmt: skip
OPTIONS_ARE_ATTRIBUTES, OPTIONS_ARE_INPUTS = 1, 2
DATA_HEADER = b"\1".ljust(64, b"\0")  # begins a file of external data, and says that it is little-endian
Model = message_class("mindir", _MESSAGES)
