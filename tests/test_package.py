"""The import routes, the command and the wheel."""

import importlib
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import mindspore as ms
from mindspore import _routes

ROOT = Path(__file__).resolve().parents[1]


def test_every_route_imports_and_leaves_functions_alone():
    for route in sorted(_routes.ROUTES):
        assert importlib.import_module(route).__name__
    from mindspore.ops.operations.math_ops import Add

    from mindspore.nn.layer.basic import Dense

    assert (Dense, Add) == (ms.nn.Dense, ms.ops.Add)
    assert ms.nn.layer.container.CellList is ms.nn.CellList
    assert callable(ms.nn.auc) and callable(ms.train.auc)
    with pytest.raises(ImportError):
        from mindspore.nn.layer.basic import Nonsense  # noqa: F401


def test_run_puts_the_facade_first_for_children_too(run_script, tmp_path):
    (tmp_path / "real" / "mindspore").mkdir(parents=True)
    (tmp_path / "real" / "mindspore" / "__init__.py").write_text("raise SystemExit('the other one')")
    source = """
        import subprocess, sys
        subprocess.run([sys.executable, "-c", "import mindspore as ms; print(ms.Tensor(1.5).dtype)"], check=True)
        sys.exit(7)
        """
    paths = f"{tmp_path / 'real'}:{ROOT}"
    done = run_script(source, command=["-m", "msjax", "run", "--api", "1.x"], check=False, PYTHONPATH=paths)
    assert (done.stdout, done.returncode) == ("Float64\n", 7)


def test_real_msprobe_is_refused(run_script, tmp_path):
    (tmp_path / "msprobe").mkdir()
    (tmp_path / "msprobe" / "__init__.py").touch()
    done = run_script("import mindspore, msprobe.mindspore", check=False)
    assert "msjax run" in done.stderr


def test_the_wheel_owns_no_file_of_mindspore(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        tops = {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name}
        assert "_msjax_compat/mindspore/__init__.py" in wheel.namelist()
    assert tops == {"msjax", "_msjax_compat", "msjax_compat.pth"}


def test_the_lenet_example_learns_saves_and_resumes(run_script, tmp_path):
    source = (ROOT / "examples" / "lenet.py").read_text()

    def accuracies(*arguments):
        printed = run_script(source.replace("parse_args()", f"parse_args({list(arguments)})")).stdout
        return [float(line.split()[-1].rstrip("%")) for line in printed.splitlines()]

    assert accuracies("--epochs", "5", "--save", "runs")[-1] > 90
    (resumed,) = accuracies("--epochs", "6", "--resume", "runs/lenet-5_44.ckpt")
    assert resumed > 90
