"""Writing a recorded network as ONNX, MindIR or StableHLO, and reading MindIR."""

from msjax.export.network import ExportError, Network, Step
