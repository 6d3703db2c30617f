"""Imports point one way, and the facade holds no numerics."""

import ast
import importlib.util
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# Each name is a part: a package's own `__init__` (written "."), or one of its children with everything inside.
# A part may import itself and the parts of earlier rows, wherever the import stands.
LAYERS = [
    ("msjax", ". initializers jaxprs metrics names protobufs"),
    ("msjax", "checkpoint data distributed ops probability records"),
    ("msjax", "amp export nn probe"),
    ("msjax", "optim"),
    ("msjax", "commands train"),
    ("msjax", "cli"),
    ("msjax", "__main__"),
    ("mindspore", "_api _dtype _engine _no_mixing _old_numpy _routes log"),
    ("mindspore", "_checks _old_arguments _random"),
    ("mindspore", "_checkparam _parallel_context profiler"),
    ("mindspore", "_groups context"),
    ("mindspore", "_device _ops"),
    ("mindspore", "_precision common numpy scipy"),
    ("mindspore", "ops runtime utils"),
    ("mindspore", "_internals communication hal nn"),
    ("mindspore", "boost experimental jax"),
    ("mindspore", "mint"),
    ("mindspore", "_export"),
    ("mindspore", "onnx train"),
    ("mindspore", "amp dataset parallel"),
    ("mindspore", "mindrecord"),
    ("mindspore", "."),
    ("mindspore", "_commands"),
    ("msprobe", ". _parity core"),
    ("msprobe", "mindspore"),
]
RANKS = {
    f"{package}.{name}".rstrip("."): rank for rank, (package, names) in enumerate(LAYERS) for name in names.split()
}

EXCEPTIONS = {
    # For type checkers only: operators return Tensors, whose methods are those operators.
    ("mindspore._ops.base", "mindspore.common"),
    # When called: MindSpore makes `save` a method of Dataset, and `mindrecord` is built on the dataset's readers.
    ("mindspore.dataset._pipeline.dataset", "mindspore.mindrecord"),
}


@pytest.fixture(scope="module")
def modules():
    """Each source file's syntax tree by module name; a package's name ends in `.__init__`."""
    packages = ROOT / "msjax", ROOT / "compat" / "mindspore", ROOT / "compat" / "msprobe"
    return {
        ".".join(path.relative_to(package.parent).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
        for package in packages
        for path in package.rglob("*.py")
    }


def part_of(name):
    child = ".".join(name.split(".")[:2])
    return child if child in RANKS else name.partition(".")[0]


def imported_names(module, tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{source}.{alias.name}" for alias in node.names)


def test_every_module_has_a_layer(modules):
    assert {".".join(module.split(".")[:2]).removesuffix(".__init__") for module in modules} == RANKS.keys()


def test_imports_point_one_way(modules):
    wrong = {
        (module, part)
        for module, tree in modules.items()
        for part in map(part_of, imported_names(module, tree))
        if part != part_of(module) and RANKS.get(part, -1) >= RANKS[part_of(module)]
    }
    assert wrong == EXCEPTIONS


def test_the_facade_hands_kernels_to_dispatch_and_calls_none(modules):
    computes = re.compile(r"(jnp|lax|jax\.(lax|nn|random|scipy))\.(?!finfo|iinfo|issubdtype|promote_types)")
    calls = [
        (module, node.lineno)
        for module, tree in modules.items()
        if not module.startswith(("msjax", "mindspore._engine", "mindspore.jax"))
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and computes.match(ast.unparse(node.func))
    ]
    assert calls == []
