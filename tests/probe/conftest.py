import json

import pytest

from msprobe.mindspore import PrecisionDebugger


@pytest.fixture
def new_debugger(tmp_path, monkeypatch):
    """Builds a fresh debugger, which dumps to `tmp_path / name`, from the keys of a config file."""

    def build(name="dump", **settings):
        monkeypatch.setattr(PrecisionDebugger, "_instance", None)
        config = tmp_path / "config.json"
        config.write_text(json.dumps({"dump_path": str(tmp_path / name), **settings}))
        return PrecisionDebugger(str(config))

    yield build
    if PrecisionDebugger._instance is not None:
        PrecisionDebugger.stop()


@pytest.fixture
def load(tmp_path):
    """Reads one file of a step's dump."""

    def read(file="dump", step=0, name="dump"):
        (path,) = (tmp_path / name / f"step{step}").glob(f"*/{file}.json")
        content = json.loads(path.read_text())
        return content.get("data", content)

    return read
