"""Cells: layers, losses, optimizers and training wrappers."""

from mindspore.common.initializer import no_init_parameters
from mindspore.nn.cell import Cell
from mindspore.nn.containers import *
from mindspore.nn.dynamic_lr import *
from mindspore.nn.graph_cell import *
from mindspore.nn.layer import *
from mindspore.nn.learning_rate_schedule import *
from mindspore.nn.loss import *
from mindspore.nn.metrics import *
from mindspore.nn.optim import *
from mindspore.nn.sparse import *
from mindspore.nn.wrap import *
