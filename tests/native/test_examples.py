import re
import runpy
from pathlib import Path

import numpy as np

from msjax import checkpoint

ROOT = Path(__file__).resolve().parents[2]


def test_the_three_stages_give_equal_losses_and_weights(tmp_path, monkeypatch, capsys):
    folder, results = ROOT / "examples" / "to_native", []
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(folder)
    for stage in ("script", "bridged", "native"):
        runpy.run_path(str(folder / f"{stage}.py"), run_name="__main__")
        results.append({"losses": np.array(capsys.readouterr().out.split(), float), **checkpoint.load(f"{stage}.ckpt")})
    expected, *others = results
    assert expected["losses"][-1] < expected["losses"][0] / 4
    for found in others:
        assert found.keys() == expected.keys()
        for name, value in expected.items():
            np.testing.assert_allclose(found[name], value, atol=1e-3, err_msg=name)


def test_the_guide_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "native-api.md").read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert np.isfinite(names["loss"]) and Path("net.ckpt").exists()
