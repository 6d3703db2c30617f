"""Follows imports, aliases and scopes through a project, to find each use of MindSpore."""

from __future__ import annotations

import ast
import builtins
import contextlib
import os
from collections import ChainMap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mindspore._commands.check import facade, versions
from mindspore._commands.check.facade import Known, Lacking
from mindspore._commands.check.sources import Place, Source, read_source

# What a name stands for: something in the facade, one of the project's modules, or None for anything else.
Meaning = Known | Path | None
_CATCH_A_MISSING_NAME = {"ImportError", "ModuleNotFoundError", "AttributeError"}
_ALWAYS_DEFINED = {*dir(builtins), "__file__", "__path__", "__class__", "display", "get_ipython"}


class Gap(NamedTuple):
    place: Place
    what: str
    has_fallback: bool


class Project:
    """Reads each file once, in the order in which imports reach it."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.abspath(root if root.is_dir() else root.parent))
        self.readers: dict[Path, _Reader] = {}

    def read(self, path: Path) -> _Reader:
        key = Path(os.path.abspath(path))
        if key not in self.readers:
            self.readers[key] = _Reader(self, read_source(path))
            self.readers[key].read()
        return self.readers[key]

    def find(self, importer: Path, name: str, level: int) -> Path | None:
        """The project's own module `name`, as a path without a suffix. Any folder above may be on `sys.path`."""
        folders = [Path(os.path.normpath(importer / os.path.join(*[".."] * up))) for up in range(1, 32)]
        inside = [folder for folder in folders if Path(os.path.abspath(folder)).is_relative_to(self.root)]
        for folder in [folders[level - 1]] if level else inside:
            if _is_module(stem := folder.joinpath(*name.split("."))):
                return stem
        return None

    def reader_of(self, stem: Path) -> _Reader | None:
        files = [file for file in (stem / "__init__.py", Path(f"{stem}.py")) if file.is_file()]
        return self.read(files[0]) if files else None


def _is_module(stem: Path) -> bool:
    return os.path.isdir(stem) or os.path.isfile(f"{stem}.py")


class _Reader(ast.NodeVisitor):
    """Visiting an expression gives its `Meaning`."""

    def __init__(self, project: Project, source: Source) -> None:
        self.project, self.source = project, source
        self.gaps: list[Gap] = []
        self.signs: list[tuple[Place, versions.Sign]] = []
        self.names: ChainMap[str, Meaning] = ChainMap()
        self.starred: list[str] = []  # the facade's modules that were imported with a star
        self.has_foreign_star = False
        self._cell = 0
        self._guarded = False
        self._bodies: list[tuple[Any, ChainMap[str, Meaning], int, bool]] = []

    def read(self) -> None:
        module_names = self.names
        for self._cell, tree in self.source.trees.items():  # noqa: B020
            self._visit_all(tree.body)
        # Last, since a function sees names that are bound after its definition.
        for function, self.names, self._cell, self._guarded in self._bodies:  # noqa: B020
            self._visit_all(function.body if isinstance(function.body, list) else [function.body])
        self.names = module_names

    def _visit_all(self, nodes: Any) -> None:
        for node in filter(None, nodes):
            try:
                self.visit(node)
            except RecursionError:
                self.source.faults.append((self._place(node), "nested too deeply"))

    def _place(self, node: Any) -> Place:
        return Place(self.source.path, self._cell, node.end_lineno if isinstance(node, ast.Attribute) else node.lineno)  # type: ignore[arg-type]

    def _report(self, node: Any, what: str) -> None:
        self.gaps.append(Gap(self._place(node), what, self._guarded))

    def _note(self, node: Any, sign: versions.Sign | None) -> None:
        if sign and not self._guarded:
            self.signs.append((self._place(node), sign))

    def _ask(self, node: Any, question: Any, *arguments: Any) -> Known | None:
        try:
            known = question(*arguments)
        except Lacking as lacking:
            self._report(node, str(lacking))
            self._note(node, versions.of_name(str(lacking)))
            return None
        self._note(node, known and versions.of_name(known.path))
        return known

    def _member(self, node: Any, owner: Meaning, name: str) -> Meaning:
        if isinstance(owner, Known):
            return self._ask(node, facade.member, owner, name)
        if owner is None:
            return None
        reader = self.project.reader_of(owner)
        if reader and name in reader.names.maps[-1]:
            return reader.names.maps[-1][name]
        return owner / name if _is_module(owner / name) else None

    def _module(self, node: Any, name: str, level: int = 0) -> Meaning:
        if not level and name.partition(".")[0] in facade.PACKAGES:
            return self._ask(node, facade.module, name)
        return self.project.find(self.source.path, name, level)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            module, top = self._module(alias, alias.name), alias.name.partition(".")[0]
            self.names[alias.asname or top] = module if alias.asname or top == alias.name else self._module(alias, top)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = self._module(node, node.module or "", node.level)
        for alias in node.names:
            if alias.name != "*":
                self.names[alias.asname or alias.name] = self._member(alias, module, alias.name)
            elif isinstance(module, Known):
                self.starred.append(module.path)
                self.names.update({name: facade.member(module, name) for name in facade.public_names(module)})
            elif module and (reader := self.project.reader_of(module)):
                self.names.update({name: m for name, m in reader.names.maps[-1].items() if not name.startswith("_")})
                self.starred += reader.starred
                self.has_foreign_star |= reader.has_foreign_star
            else:
                self.has_foreign_star = True

    def visit_Name(self, node: ast.Name) -> Meaning:
        if not isinstance(node.ctx, ast.Load):
            self.names[node.id] = None
        elif node.id in self.names:
            return self.names[node.id]
        elif self.starred and not self.has_foreign_star and node.id not in _ALWAYS_DEFINED | self._bound_anywhere():
            self._report(node, f"{node.id} (from {' or '.join(dict.fromkeys(self.starred))} import *)")
        return None

    def _bound_anywhere(self) -> set[str]:
        nodes = [node for tree in self.source.trees.values() for node in ast.walk(tree)]
        stored = {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
        return stored | {name for node in nodes if isinstance(name := getattr(node, "name", None), str)}

    def visit_Attribute(self, node: ast.Attribute) -> Meaning:
        owner = self.visit(node.value)
        if isinstance(node.ctx, ast.Load):
            is_own = isinstance(node.value, ast.Name) and f"{node.value.id}.{node.attr}" in self.names
            return None if is_own else self._member(node, owner, node.attr)
        if isinstance(node.value, ast.Name):  # the project adds or replaces the attribute itself
            self.names.maps[-1][f"{node.value.id}.{node.attr}"] = None
        return None

    def visit_Call(self, node: ast.Call) -> Meaning:
        callee = self.visit(node.func)
        self._visit_all([*node.args, *(keyword.value for keyword in node.keywords)])
        if not isinstance(callee, Known):
            if isinstance(node.func, ast.Attribute):
                self._note(node, versions.of_method(self._quietly(node.func.value), node.func.attr, node))
            return None
        for keyword in node.keywords:
            if keyword.arg and not facade.takes_keyword(callee, keyword.arg):
                self._report(keyword, f"{callee.path}({keyword.arg}=)")
        self._note(node, versions.of_call(callee, node))
        return facade.result(callee)

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.NamedExpr) -> None:
        meaning = self.visit(node.value) if node.value else None
        self._visit_all([getattr(node, "annotation", None)])
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if isinstance(node.value, ast.Call) and isinstance(callee := self._quietly(node.value.func), Known):
                self._note(node, versions.of_assignment(callee, target))
            self.visit(target)
            if isinstance(target, ast.Name):
                self.names[target.id] = meaning

    visit_AnnAssign = visit_NamedExpr = visit_Assign

    def _quietly(self, node: ast.expr) -> Meaning:
        """The meaning of a dotted name that has been visited already."""
        return self.visit(node) if isinstance(node, ast.Name | ast.Attribute) and "(" not in ast.unparse(node) else None

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> None:
        self._visit_all([*getattr(node, "decorator_list", ()), node.args, getattr(node, "returns", None)])
        parameters = {argument.arg: None for argument in ast.walk(node.args) if isinstance(argument, ast.arg)}
        visible = ChainMap(*(names for names in self.names.maps if not isinstance(names, _ClassNames)))
        self._bodies.append((node, visible.new_child(parameters), self._cell, self._guarded))  # type: ignore[arg-type]
        if not isinstance(node, ast.Lambda):
            self.names[node.name] = None

    visit_AsyncFunctionDef = visit_Lambda = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._visit_all([*node.decorator_list, *node.bases, *node.keywords])
        with self._scope(_ClassNames()):
            self._visit_all(node.body)
        self.names[node.name] = None

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> None:
        with self._scope({}):
            for loop in node.generators:
                self._visit_all([loop.iter, loop.target, *loop.ifs])
            self._visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_Try(self, node: ast.Try) -> None:
        caught = {n.id for h in node.handlers if h.type for n in ast.walk(h.type) if isinstance(n, ast.Name)}
        only_imports = all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in node.body)
        gaps_before = len(self.gaps)
        with self._guard(bool(caught & _CATCH_A_MISSING_NAME or (only_imports and node.handlers))):
            self._visit_all(node.body)
        # If the attempt works, its names stand, and nothing that the fallback lacks matters.
        works = len(self.gaps) == gaps_before and bool(only_imports or caught & _CATCH_A_MISSING_NAME)
        with self._guard(works), self._scope({}) if works else contextlib.nullcontext():
            self._visit_all(node.handlers)
        self._visit_all([*node.orelse, *node.finalbody])

    def visit_If(self, node: ast.If | ast.IfExp) -> None:
        self.visit(node.test)
        words = {getattr(part, "id", None) or getattr(part, "attr", None) for part in ast.walk(node.test)}
        modules = [self.names.get(word) for word in words if word]
        asks_facade = any(isinstance(meaning, Known) and not meaning.is_instance for meaning in modules)
        with self._guard(asks_facade and bool(words & {"hasattr", "__version__"})):
            self._visit_all([*node.body, *node.orelse] if isinstance(node, ast.If) else [node.body, node.orelse])

    visit_IfExp = visit_If

    @contextlib.contextmanager
    def _scope(self, names: dict[str, Meaning]) -> Iterator[None]:
        outer, self.names = self.names, self.names.new_child(names)
        try:
            yield
        finally:
            self.names = outer

    @contextlib.contextmanager
    def _guard(self, guarded: bool) -> Iterator[None]:
        outer, self._guarded = self._guarded, self._guarded or guarded
        try:
            yield
        finally:
            self._guarded = outer


class _ClassNames(dict[str, Meaning]):
    """A class body's names, which its methods do not see."""
