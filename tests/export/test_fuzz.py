"""A damaged file is read, or refused by name, within a cap on memory and time."""

import sys

import numpy as np
import pytest

import mindspore as ms
from export.networks import sample
from export.torch_files import save, tensor
from mindspore import nn

FUZZ = """
    import random, resource, zipfile
    from pathlib import Path
    import mindspore as ms
    from msjax.checkpoint import read_pytorch

    def damaged(data):
        data = bytearray(data)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            flipped = bytes([data[at] ^ 1 << rng.randrange(8)])
            piece = rng.choice([b"", rng.randbytes(1), flipped, b"\\xff" * 4 + b"\\x7f"])
            data[at : at + (len(piece) or 1)] = piece
        return data

    def rezipped(bad):  # with a right CRC, so that the damage reaches the pickle
        with zipfile.ZipFile("zip.pth") as old, zipfile.ZipFile(bad, "w") as new:
            for name in old.namelist():
                new.writestr(name, damaged(old.read(name)) if name.endswith(".pkl") else old.read(name))

    def is_refused(read, bad):
        try:
            read(bad)
        except ValueError as error:
            assert bad.name in str(error), error
            return True

    rng = random.Random(0)
    ms.load("net.mindir")
    cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + (256 << 20)
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for name, read in (("net.mindir", ms.load), ("zip.pth", read_pytorch), ("legacy.pth", read_pytorch)):
        whole, bad, refused = Path(name).read_bytes(), Path("bad" + name), 0
        for length in range(0, len(whole) - 2, 5):  # the last two bytes of MindIR are its version
            bad.write_bytes(whole[:length])
            assert is_refused(read, bad), (name, length)
        for turn in range(600):
            rezipped(bad) if name == "zip.pth" and turn % 2 else bad.write_bytes(damaged(whole))
            refused += bool(is_refused(read, bad))
        assert refused > 200
    for format in ("ckpt", "safetensors"):
        whole, bad = Path("net." + format).read_bytes(), Path("bad." + format)
        read = lambda path: ms.load_checkpoint(path, crc_check=True, format=format)
        refused = 0
        for turn in range(600):
            bad.write_bytes(damaged(whole))
            refused += bool(is_refused(read, bad))
        assert refused > 500
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_damaged_files(run_script, tmp_path):
    net = nn.SequentialCell(nn.Conv2d(1, 1, 1), nn.MaxPool2d(3, 2, "pad", 1), nn.Flatten(), nn.Dense(1, 2))
    ms.export(net, sample((1, 1, 2, 2)), file_name=tmp_path / "net", file_format="MINDIR")
    state = {"model": {"weight": tensor(np.ones((2, 3), np.float32)), "count": tensor(np.array(3))}}
    save(state, tmp_path / "zip.pth")
    save(state, tmp_path / "legacy.pth", legacy=True)
    for format in ("ckpt", "safetensors"):
        ms.save_checkpoint(net, tmp_path / "net", append_dict={"step": 3}, crc_check=True, format=format)
    run_script(FUZZ, timeout=120)
