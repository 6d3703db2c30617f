"""Cells: layers, losses, optimizers and training wrappers."""

from mindspore.common.initializer import no_init_parameters
from mindspore.nn.cell import Cell
from mindspore.nn.containers import *
from mindspore.nn.layer import *
from mindspore.nn.loss import *
from mindspore.nn.sparse import *
