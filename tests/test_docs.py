"""The README and the manual work as written: their code, commands, links and paths."""

import functools
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from msjax.checkpoint import write_safetensors

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return [body for own, body in FENCE.findall(page.read_text("utf-8")) if own == language]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def spans(page):
    return re.findall(r"`([^`]+)`", prose(page))


@each_page
def test_no_code_hides_from_these_tests(page):
    assert {language for language, _ in FENCE.findall(page.read_text("utf-8"))} <= {"python", "sh", "json", ""}
    assert not re.search(r"```|\n\n    ", prose(page)), "an indented block"
    assert not re.search(r"^(from|import|msjax) ", "".join(blocks(page, "")), re.MULTILINE), "a block with no language"


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_code_runs(page, run_script):
    """A page's blocks share a process, in order."""
    variables = dict(span.split("=", 1) for span in spans(page) if span.startswith("XLA_FLAGS="))
    assert run_script("\n".join(blocks(page, "python")), **variables).returncode == 0


def test_the_json_is_a_debugger_configuration(tmp_path, run_script):
    (config,) = (block for page in PAGES for block in blocks(page, "json"))
    (tmp_path / "config.json").write_text(config)
    run_script("""
        from mindspore import nn, ops
        from msprobe.mindspore import PrecisionDebugger

        debugger = PrecisionDebugger("config.json")
        debugger.start()
        ops.conv2d(ops.ones((1, 1, 2, 2)), ops.ones((1, 1, 1, 1)))
        debugger.stop()
        """)
    assert "conv2d" in next(tmp_path.glob("output/step0/*/dump.json")).read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@each_page
def test_the_files_that_are_named_exist(page):
    paths = re.findall(r"(?<![\w/.])(?:compat|examples|msjax|tests)/[\w/]+(?:\.py)?", page.read_text("utf-8"))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def msjax(arguments, folder=None):
    command, environment = [sys.executable, "-m", "msjax", *arguments], os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def options_of(command):
    return set(re.findall(r"--?\w[\w-]*", msjax([command, "--help"])))


@each_page
def test_the_options_that_are_mentioned_exist(page):
    for command, *words in (span.split()[1:] for span in spans(page) if span.startswith("msjax ")):
        assert {word for word in words if word.startswith("-")} <= options_of(command)


def whole_commands():
    """Those in shell blocks, and those in tables that launch `train.py`."""
    for page in PAGES:
        yield from (line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("msjax "))
        yield from (span for span in spans(page) if span.startswith("msjax run") and span.endswith("train.py"))


TRAIN = """
import os
if "RANK_ID" not in os.environ:  # eight ranks that train would take too long; tests/distributed has two
    from mindspore import nn, ops
    nn.Dense(2, 1)(ops.ones((1, 2)))
print("trained")
"""
MODEL = """
from mindspore import nn
class ResNet(nn.Cell):
    def __init__(self, depth):
        super().__init__()
        self.classifier = nn.Dense(depth, 1, has_bias=False)
"""
DUMP = """
from mindspore import ops
from msprobe.mindspore import PrecisionDebugger
debugger = PrecisionDebugger(dump_path="dump")
debugger.start()
ops.ones(2).exp()
debugger.stop()
"""
SUCCESS = {
    "run": "trained",
    "check": "Missing names and keywords: 0",
    "convert": "1 parameters matched",
    "compare": "All are within tolerance",
    "parity": "All are within tolerance",
}


@pytest.mark.parametrize("line", list(whole_commands()))
def test_the_commands_run(line, tmp_path, run_script, stand_in_oracle):
    (tmp_path / "train.py").write_text(TRAIN)
    (tmp_path / "model.py").write_text(MODEL)
    write_safetensors(tmp_path / "model.safetensors", {"fc.weight": np.ones((1, 18), np.float32)})
    if "GOLDEN" in line:
        run_script(DUMP)
    placeholders = {
        "path/to/project": ".", "K": "0", "HOST:PORT": "127.0.0.1:1", "TARGET": "dump", "GOLDEN": "dump",
        "/path/to/mindspore-env/bin/python": stand_in_oracle,
    }  # fmt: skip
    arguments = [placeholders.get(word, word) for word in shlex.split(line, comments=True)[1:]]
    assert SUCCESS[arguments[0]] in msjax(arguments, tmp_path)
