import json
import textwrap

import pytest

from mindspore._commands.check.__main__ import main


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(source=None, **files):
        for name, content in ({"a.py": source} if source else files).items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        status = main(["."])
        return status, capsys.readouterr().out.splitlines()

    return run


def gaps(lines):
    return [line.replace("missing mindspore.", "") for line in lines if ": missing" in line]


MISSING = {
    "import mindspore as ms\nms.nn.Nope()": "2: nn.Nope",
    "import mindspore.nn\nmindspore.ops.nope": "2: ops.nope",
    "import mindspore.nope.deep": "1: nope.deep",
    "from mindspore.nn import (Dense,\n Nope)\nNope.x": "2: nn.Nope",
    "from mindspore.ops import operations as P\nQ = P\nQ.Nope": "3: ops.operations.Nope",
    "def f():\n  nn.Nope()\nfrom mindspore import nn": "2: nn.Nope",
    "from mindspore import nn\nclass A:\n  nn = 1\n  def f(self): nn.Nope": "4: nn.Nope",
    "from mindspore import nn\nnn.Dense(1, 2,\n  nope=3)": "3: nn.Dense(nope=)",
    "from mindspore.nn import *\nDense(1, 2, nope=3)": "2: nn.Dense(nope=)",
    "import mindspore as ms\nms.set_context(mode=0, nope=1)": "2: set_context(nope=)",
    "from mindspore import Tensor\nx = Tensor(1)\nx.nope()": "3: Tensor.nope",
    "from mindspore import Model\nm = Model(f)\nm.train(1, d, nope=1)": "3: Model.train(nope=)",
    "import mindspore.dataset as ds\nd = ds.Dataset().skip(2)\nd.take(nope=1)": "3: dataset.Dataset.take(nope=)",
    "from mindspore import nn\ntry:\n  nn.Nope()\nexcept Exception:\n  pass": "3: nn.Nope",
}
FINE = [
    "from mindspore.nn.layer.basic import Dense\nimport mindspore.dataset.vision.c_transforms as C\nC.Decode()",
    "from mindspore import ops\nops.MaxPool(ksize=2, padding='same')",
    "from mindspore import dataset, nn\ndef f(dataset): dataset.nope\n[nn.nope for nn in x]",
    "from mindspore import dataset\ndef f():\n  dataset = g()\n  dataset.nope",
    "from mindspore import nn\nnn.Mine = 1\nnn.Mine\nnet = nn.Dense(1, 1)\nnet.weight.nope",
    "from mindspore.nn import *\nfrom numpy import *\nzeros(1)",
    "from mindspore.nn import *\ntry:\n  f()\nexcept Exception as e:\n  print(e)\ndef f(): pass",
    "import torch.nn as nn\nnn.Nope  # mindspore.nope\n'mindspore.nope'",
]


@pytest.mark.parametrize("source", MISSING)
def test_reports_the_line(check, source):
    status, lines = check(source)
    assert (status, gaps(lines)) == (1, [f"a.py:{MISSING[source]}"])


@pytest.mark.parametrize("source", FINE)
def test_no_false_alarm(check, source):
    status, lines = check(source)
    assert (status, gaps(lines)) == (0, [])


def test_a_name_that_only_a_star_could_bring(check):
    assert gaps(check("from mindspore.nn import *\nNope()")[1]) == ["a.py:2: missing Nope (from mindspore.nn import *)"]


@pytest.mark.parametrize(
    "source",
    [
        "try:\n  from mindspore import nope\nexcept ImportError:\n  nope = None",
        "try:\n  from mindspore import jit\nexcept ImportError:\n  from mindspore import nope as jit",
        "from mindspore import nn\nif hasattr(nn, 'Nope'):\n  nn.Nope()",
    ],
)
def test_a_fallback_is_listed_but_passes(check, source):
    status, lines = check(source)
    assert status == 0 and gaps(lines)[0].endswith("has a fallback)")


def test_follows_the_projects_own_modules(check):
    files = {
        "src/common.py": "from mindspore import nn as layers\nfrom . import net",
        "src/net.py": "from .common import *\nlayers.Nope",
        "train.py": "from src.common import layers as L\nimport src.common\nL.Other\nsrc.common.layers.Third",
    }
    assert gaps(check(**files)[1]) == ["src/net.py:2: nn.Nope", "train.py:3: nn.Other", "train.py:4: nn.Third"]


def test_files_as_people_save_them(check, tmp_path):
    use = "import mindspore\r\nmindspore.nope  # 模型\r\nopen('ran', 'w')\r\n"
    cells = ["!pip install x\n%time 1\nimport mindspore as ms", "%%bash\nls (", "def (", "x = !ls\nms.nope"]
    files = {
        "bom.py": use.encode("utf-8-sig"),
        "broken.py": "x = 1\nprint 'old'",
        "gbk.py": f"# coding: gbk\r\n{use}".encode("gbk"),
        "n.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": c.splitlines(True)} for c in cells]}),
        "empty.ipynb": b"",
        "env/pyvenv.cfg": b"",
        "env/lib.py": use,
    }
    status, lines = check(**files)
    assert (status, gaps(lines)) == (1, ["bom.py:2: nope", "gbk.py:3: nope", "n.ipynb:cell 4:2: nope"])
    passed_over = [line.split(": ")[0] for line in lines if "passed over" in line]
    assert passed_over == ["broken.py:2", "empty.ipynb:1", "n.ipynb:cell 3:1"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("source", "answer", "reason"),
    [
        ("from mindspore import nn, ms_function\nnn.Dense(1, 1)", "yes", "a.py:2: Dense and Conv"),
        ("import mindspore.dataset.vision.c_transforms", "yes", "a.py:1: `c_transforms`"),
        ("from mindspore import Tensor\nx = Tensor(1)\nx.size()", "yes", "a.py:3: `size()`"),
        ("from mindspore import ms_function, mint", "no", "`mint` came with 2.x"),
        ("import mindspore as ms\na, b = ms.load_param_into_net(n, p)", "no", "two lists"),
        ("from mindspore import nn\nnn.Dense(1, 1)", "no", "Nothing"),
    ],
)
def test_says_which_api(check, source, answer, reason):
    status, lines = check(source)
    assert status == 0 and lines[1].startswith(f"Needs --api 1.x: {answer}") and reason in "\n".join(lines)


def test_a_pinned_version_decides(check):
    _, lines = check(**{"a.py": "import mindspore", "requirements.txt": "tqdm\nmindspore-gpu==1.5.0"})
    assert ": yes" in lines[1] and lines[2] == "  requirements.txt:2: it requires mindspore-gpu==1.5.0"


def test_the_command(run_script):
    done = run_script("import mindspore\nmindspore.nope", command=("-m", "msjax", "check"), check=False)
    assert done.returncode == 1 and "script.py:2: missing mindspore.nope" in done.stdout
    with pytest.raises(SystemExit, match="2"):
        main(["no-such-folder"])
