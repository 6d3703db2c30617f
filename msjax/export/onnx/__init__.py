"""ONNX. Needs the `onnx` extra."""

from msjax.export.onnx.dynamic import with_dynamic_axes
from msjax.export.onnx.model import onnx_model, write_onnx
