"""Writing and reading MindRecord files."""

from mindspore import _routes
from mindspore.mindrecord._converters import Cifar10ToMR, Cifar100ToMR, CsvToMR, ImageNetToMR, MnistToMR, TFRecordToMR
from mindspore.mindrecord._files import FAILED, SUCCESS, FileReader, FileWriter, MindPage

_routes.connect(__name__)
