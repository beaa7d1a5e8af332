"""Which files of the study a statistic imports."""

import ast
import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath


def unlisted(folder: Path, file: str, listed: Collection[str]) -> list[str]:
    """Those that it reaches, directly or through listed ones, and that are not listed."""
    beside, reached = PurePosixPath(file).parent, [file]
    for source in reached:  # which grows
        for module in _modules(folder / source, beside, PurePosixPath(source).parent):
            files = (f"{module}.py", f"{module}/__init__.py")
            reached += [found for found in files if found not in reached and (folder / found).is_file()]
    return [found for found in reached[1:] if found not in listed]


def _modules(path: Path, top: PurePosixPath, package: PurePosixPath) -> Iterator[PurePosixPath]:
    """Where each module that it names would lie, with the packages around it."""
    nodes: list[ast.AST] = []
    with contextlib.suppress(OSError, SyntaxError, ValueError):  # loading it says so, with the line
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    for node in nodes:
        if isinstance(node, ast.Import):
            root, names = top, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            root = [top, package, *package.parents][min(node.level, len(package.parents) + 1)]
            names = [f"{node.module}.{alias.name}" if node.module else alias.name for alias in node.names]
        else:
            continue
        for parts in (name.split(".") for name in names):
            yield from (root.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1))
