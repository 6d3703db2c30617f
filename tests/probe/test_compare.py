import csv
import json

import numpy as np
import pytest

from msjax.cli import main
from msjax.probe.comparison import Tolerances, compare
from msjax.probe.config import load_config
from msjax.probe.dump import Observed, StepDump, describe
from msjax.probe.loading import DumpError

VALUES = np.random.default_rng(0).standard_normal(64, np.float32)
FORWARD, BACKWARD = "Cell.fc.Dense.forward.0", "Cell.fc.Dense.backward.0"


@pytest.fixture
def dump(tmp_path):
    """Writes entries of NumPy arrays as a dump, and gives its folder."""

    def observe(x):
        if not isinstance(x, np.ndarray):
            return None
        wide = x.astype(np.float64)
        return Observed(x.dtype, x.shape, np.array([wide.max(), wide.min(), wide.sum(), (wide * wide).sum()]), x)

    def write(name, entries, step=0, **settings):
        found = StepDump(load_config(dump_path=tmp_path / name, **settings), step, None)
        for entry, fields in entries.items():
            found.add(entry, describe(fields, observe), (("model.py", 7, "construct"),))
        found.write()
        return tmp_path / name

    return write


@pytest.mark.parametrize("task", ["statistics", "tensor"])
@pytest.mark.parametrize("entry", [FORWARD, BACKWARD])
@pytest.mark.parametrize(("dtype", "size"), [("float32", 1), ("float32", 1e-12), ("float16", 1), ("bfloat16", 1)])
def test_ten_percent_never_passes_and_rounding_does(dump, task, entry, dtype, size):
    def scaled(factor):
        return dump(str(factor), {entry: {"output": [(VALUES * size * factor).astype(dtype)]}}, task=task)

    golden = scaled(1)
    verdicts = [compare(scaled(factor), golden).first_difference is None for factor in (1.0001, 1.1, 0.9, 1 / 1.1)]
    assert verdicts == [True, False, False, False]


@pytest.mark.parametrize("task", ["statistics", "tensor"])
@pytest.mark.parametrize(
    ("ours", "theirs", "finding"),
    [
        (VALUES.reshape(8, 8), VALUES, "shape"),
        (VALUES.astype(np.float16), VALUES, "dtype"),
        (np.where(VALUES > 1, np.nan, VALUES), VALUES, "not finite"),
        (VALUES, np.where(VALUES > 1, np.inf, VALUES), "not finite"),
        (VALUES, 0 * VALUES, "zero"),
        (np.array([5000, 1]), np.array([5001, 1]), "relative error"),
        (np.array([True]), np.array([False]), "zero"),
        (0.5, 0.25, "value is 0.5, not 0.25"),
        (np.where(VALUES > 1, np.nan, VALUES), np.where(VALUES > 1, np.nan, VALUES), None),
        (np.where(VALUES > 1, -np.inf, VALUES), np.where(VALUES > 1, -np.inf, VALUES), None),
        (VALUES - VALUES.mean(), VALUES - VALUES.mean() + np.float32(1e-7), None),
    ],
)
def test_findings(dump, task, ours, theirs, finding):
    folders = [dump(name, {FORWARD: {"output": [x]}}, task=task) for name, x in (("a", ours), ("b", theirs))]
    first = compare(*folders).first_difference
    assert first is None if finding is None else finding in first.finding


def test_tensors_show_a_permutation_and_checksums_a_last_bit(dump):
    def first(ours, *tolerances, **settings):
        folders = [dump(name, {FORWARD: {"output": [x]}}, **settings) for name, x in (("a", ours), ("b", VALUES))]
        return compare(*folders, *tolerances).first_difference

    assert first(VALUES[::-1], task="tensor")
    nearly, md5 = np.nextafter(VALUES, np.float32(9)), {"statistics": {"summary_mode": "md5"}}
    assert "checksum" in first(nearly, **md5).finding and not first(nearly, Tolerances(1e-3), **md5)
    assert not first(VALUES + np.float32(0.1), Tolerances(absolute=0.11), task="tensor")


def test_a_bias_gradient_that_is_only_rounding_passes(dump):
    def gradients(name, bias):
        return dump(
            name, {"Cell.fc.Dense.parameters_grad.0": {"weight": [VALUES], "bias": [VALUES * np.float32(bias)]}}
        )

    assert compare(gradients("a", 1e-7), gradients("b", -2e-7)).first_difference is None
    assert compare(gradients("c", 1e-2), gradients("d", 2e-2)).first_difference.value == ".bias"


def test_the_command_reports_the_first_step_and_line(dump, tmp_path, capsys):
    for step, factor in ((2, 1), (9, 2), (10, 3)):
        target = dump("a", {FORWARD: {"input_args": [VALUES], "output": [VALUES * factor]}}, step)
        golden = dump("b", {FORWARD: {"input_args": [VALUES], "output": [VALUES]}}, step)
    output = ["-o", str(tmp_path / "out")]
    assert main(["compare", str(target), str(golden), *output]) == 1
    printed = capsys.readouterr().out
    assert f"First difference: {FORWARD}.output.0 (step9)" in printed and "model.py:7" in printed
    with (tmp_path / "out" / "comparison.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["Result"] for row in rows] == ["pass"] * 3 + ["error", "pass", "error"]
    assert float(rows[3]["Min diff"]) == pytest.approx(VALUES.min())
    assert main(["compare", str(target / "step2"), str(golden / "step2"), *output]) == 0
    with pytest.raises(SystemExit, match="2"):
        main(["compare", str(target), str(tmp_path / "nowhere"), *output])


def test_entries_on_one_side_only(dump):
    entry = {"output": [VALUES]}
    target, golden = dump("a", {FORWARD: entry}), dump("b", {"Cell.act.ReLU.forward.0": entry, FORWARD: entry})
    lenient = compare(target, golden)
    assert lenient.first_difference is None and lenient.only_in_golden == ["Cell.act.ReLU.forward.0"]
    assert compare(target, golden, strict=True).first_difference.entry == "Cell.act.ReLU.forward.0"
    with pytest.raises(DumpError, match="no value in common"):
        compare(target, dump("c", {BACKWARD: entry}))


def test_names_stay_text(dump, tmp_path, capsys):
    name = "=1+1</script><img src=x onerror=alert(1)>\x1b[2J{{data}}"
    folders = [str(dump(side, {name: {"output": [x, "@SUM(A1)"]}})) for side, x in (("a", VALUES), ("b", -VALUES))]
    main(["compare", *folders, "-o", str(tmp_path)])
    page = (tmp_path / "report.html").read_text()
    data = page.split('type="application/json">')[1].split("</script>")[0]
    assert "<" not in data and json.loads(data)["entries"][0]["name"] == name and "innerHTML" not in page
    with (tmp_path / "comparison.csv").open() as file:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(file) for cell in row)
    assert "\x1b" not in capsys.readouterr().out


def test_pickles_and_damage_are_refused(dump):
    folder = dump("a", {FORWARD: {"output": [VALUES]}}, task="tensor")
    np.save(next(folder.rglob("*.npy")), np.array([{}], object))
    with pytest.raises(DumpError, match="array of numbers"):
        compare(folder, folder)
    next(folder.rglob("dump.json")).write_text("[]")
    with pytest.raises(DumpError, match="not a readable"):
        compare(folder, folder)


def test_a_claimed_size_is_checked_against_the_file(dump):
    folder = dump("a", {FORWARD: {"output": [VALUES]}}, task="tensor")
    with next(folder.rglob("*.npy")).open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (1 << 50,)})
    with pytest.raises(DumpError, match="array of numbers"):
        compare(folder, folder)


def test_an_output_on_one_side_only(dump):
    target, golden = dump("a", {FORWARD: {"output": [VALUES, None]}}), dump("b", {FORWARD: {"output": [VALUES] * 2}})
    assert compare(target, golden).first_difference is None
    assert compare(target, golden, strict=True).first_difference.name == f"{FORWARD}.output.1"
