"""MindIR, MindSpore's protobuf format for graphs."""

from msjax.export.mindir.reader import Graph, MindIRError, Node, read_graph, read_model
from msjax.export.mindir.schema import Model
from msjax.export.mindir.writer import write_mindir
