import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture
def run_script(tmp_path):
    """Runs Python source in a fresh process on this checkout, and returns the finished process."""

    def run(source, *, command=(), check=True, timeout=240, **variables):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        environment = {**os.environ, "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'compat'}", **variables}
        done = subprocess.run(
            [sys.executable, *command, script],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture
def stand_in_oracle(tmp_path):
    """For `msjax parity`, which takes the facade off the path: an interpreter that finds a `mindspore` by itself."""
    path = tmp_path / "python"
    path.write_text(f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH:{ROOT / "compat"}" exec "{sys.executable}" "$@"\n')
    path.chmod(0o755)
    return path


@pytest.fixture
def compiles():
    """A function that says how many programs the engine has built so far."""
    from mindspore._engine.program import program_for

    return lambda: program_for.cache_info().misses
