"""Prints the definitions in the files named on standard input, with the uses that ast and symtable can prove."""

import ast
import json
import symtable
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def module_name(path: Path) -> str:
    parts = [] if path.stem == "__init__" else [path.stem]
    for folder in path.parents:
        if not folder.name or not (folder / "__init__.py").exists():
            break
        parts.insert(0, folder.name)
    return ".".join(parts) if path.stem == "__init__" or len(parts) > 1 else str(path)


def local_names(table: symtable.SymbolTable) -> Iterator[str]:
    for child in table.get_children():
        yield from (s.get_name() for s in child.get_symbols() if s.is_local() and not s.is_imported())
        yield from local_names(child)


def uses(path: Path, tree: ast.Module, shadowed: set[str]) -> Iterator[tuple[str, int]]:
    """Yields the full name and the line of each use."""
    module = module_name(path)
    package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
    names = {node.name: f"{module}.{node.name}" for node in tree.body if isinstance(node, Definition)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            for alias in node.names:
                full_name = ".".join(filter(None, [*start, node.module, alias.name]))
                names[alias.asname or alias.name] = full_name
                yield full_name, alias.lineno
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name, ctx=ast.Load()) if name in names and name not in shadowed:
                yield names[name], node.lineno
            case ast.Attribute(value=ast.Name(id=name)) if name in names and name not in shadowed:
                yield f"{names[name]}.{node.attr}", node.lineno
    for owner in (node for node in tree.body if isinstance(node, ast.ClassDef)):
        for node in ast.walk(owner):
            match node:
                case ast.Attribute(value=ast.Name(id="self" | "cls")):
                    yield f"{module}.{owner.name}.{node.attr}", node.lineno


def definitions(body: list[ast.stmt], prefix: str, kind: str) -> Iterator[tuple[str, str, Definition]]:
    """Leaves out a name that is defined twice, as overloads are: its callers outlive an edit to one of them."""
    nodes = [node for node in body if isinstance(node, Definition)]
    for node in nodes:
        if sum(other.name == node.name for other in nodes) == 1:
            yield f"{prefix}.{node.name}", "type" if isinstance(node, ast.ClassDef) else kind, node
        if isinstance(node, ast.ClassDef):
            yield from definitions(node.body, f"{prefix}.{node.name}", "method")


def main() -> None:
    callers: dict[str, list[dict[str, object]]] = defaultdict(list)
    found: list[dict[str, object]] = []
    for path in map(Path, sys.stdin.read().splitlines()):
        try:
            text = path.read_text(encoding="utf-8")
            tree, table = ast.parse(text), symtable.symtable(text, str(path), "exec")
        except (SyntaxError, ValueError):
            continue
        for name, line in uses(path, tree, set(local_names(table))):
            callers[name].append({"path": str(path), "line": line})
        for name, kind, node in definitions(tree.body, module_name(path), "function"):
            first = min(part.lineno for part in [node, *node.decorator_list])
            found.append({"name": node.name, "kind": kind, "path": str(path), "line": node.lineno,
                          "first": first, "last": node.end_lineno, "callers": callers[name]})
    json.dump(found, sys.stdout)


main()
