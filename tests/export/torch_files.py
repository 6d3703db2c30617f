"""Files in the formats of `torch.save`, made without PyTorch."""

import collections
import io
import pickle
import sys
import types
import zipfile
from unittest import mock

import numpy as np

TORCH, UTILS = types.ModuleType("torch"), types.ModuleType("torch._utils")
for module, name in (
    (TORCH, "FloatStorage"),
    (TORCH, "LongStorage"),
    (TORCH, "HalfStorage"),
    (UTILS, "_rebuild_tensor_v2"),
):
    setattr(module, name, type(name, (), {"__module__": module.__name__}))
STORAGES = {"float32": TORCH.FloatStorage, "int64": TORCH.LongStorage, "float16": TORCH.HalfStorage}


class View:
    """A tensor over a flat array."""

    def __init__(self, storage, offset, shape, strides):
        self.layout = storage, offset, shape, strides

    def __reduce__(self):
        return UTILS._rebuild_tensor_v2, (*self.layout, False, collections.OrderedDict())


def tensor(array):
    return View(np.ravel(array), 0, array.shape, tuple(stride // array.itemsize for stride in array.strides))


def save(saved, path, *, legacy=False, protocol=2):
    storages, pickled = {}, io.BytesIO()

    class Pickler(pickle.Pickler):
        def persistent_id(self, x):
            if isinstance(x, np.ndarray):
                key = next((key for key, known in storages.items() if known is x), str(len(storages)))
                storages[key] = x
                return ("storage", STORAGES[x.dtype.name], key, "cpu", x.size) + (None,) * legacy

    with mock.patch.dict(sys.modules, {"torch": TORCH, "torch._utils": UTILS}):
        Pickler(pickled, protocol).dump(saved)
    if legacy:
        head = b"".join(pickle.dumps(part, 2) for part in (0x1950A86A20F9469CFC6C, 1001, {"little_endian": True}))
        data = b"".join(x.size.to_bytes(8, "little") + x.tobytes() for x in storages.values())
        path.write_bytes(head + pickled.getvalue() + pickle.dumps(list(storages), 2) + data)
        return
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("archive/data.pkl", pickled.getvalue())
        for key, x in storages.items():
            archive.writestr(f"archive/data/{key}", x.tobytes())
