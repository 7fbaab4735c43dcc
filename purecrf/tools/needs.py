"""What a bundle's functions need: files to pack with them, and modules on its host.

They are found in the packed files' `import` statements. Left out are those that are optional, or
that only a training script beside the function would run.
"""

from __future__ import annotations

import ast
import os
import re
import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Union

from ..errors import InputError
from .reachable import name_of, reachable

_Import = Union[ast.Import, ast.ImportFrom]
_CATCH_IMPORTS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
_READERS = r"open|load|read|connect|get_data"  # in the name of a function that takes a file


def included_files(functions: dict[str, Any], paths: Sequence[str]) -> dict[str, Path]:
    """Each file by its name in the bundle: its path from a function's folder, or its bare name."""
    named = [function for function in functions.values() if callable(function)]
    folders = [_absolute(f.place).parent if f.is_file else Path.cwd() for f in named]
    included: dict[str, Path] = {}
    for path in map(_absolute, paths):
        inside = [path.relative_to(folder) for folder in folders if folder in path.parents]
        for name in [relative.as_posix() for relative in inside] or [path.name]:
            if name == "__init__.py":
                raise InputError(f"{path} cannot be packed: its folder is no package in a bundle")
            if included.setdefault(name, path) != path:
                raise InputError(f"{included[name]} and {path} would both be packed as {name}")
    return included


def check_needs(functions: dict[str, Any], included: Mapping[str, Path]) -> list[str]:
    """Find now what would be missed only once deployed, and return advice about it.

    A neighbour that must be imported but is not packed is an error.
    """
    named = [function for function in functions.values() if callable(function)]
    packed = set(included.values())
    for function in named:
        if (file := function.local_file) and _absolute(file) not in packed:
            shown = os.path.relpath(file)
            raise InputError(
                f"{function.reference} would not be packed; name it as {shown}:{function.name}, "
                f"or add --include {shown}"
            )
    files = [_absolute(function.place) for function in named if function.is_file]
    roots = {path: path.parent for path in files}  # -> where its imports start
    for name, path in included.items():
        if name.endswith(".py"):
            roots[path] = path.parents[name.count("/")]
    called = [function.name.partition(".")[0] for function in named]
    modules = {function.place.partition(".")[0] for function in named if not function.is_file}
    advice: list[str] = []
    for path, nodes in reachable({path: _parsed(path) for path in roots}, called).items():
        for node, is_optional in _imports(nodes):
            for name, file in _neighbours(node, path, roots[path]):
                if file not in packed and file != path:
                    fix = f"add --include {os.path.relpath(file)}"
                    if not is_optional:
                        raise InputError(f"{os.path.relpath(path)} imports {name}; {fix}")
                    advice.append(f"{os.path.relpath(path)} would run without {name}; {fix}")
            if not is_optional:
                modules.update(_top_names(node))
        advice += _about_data_files(nodes, path, packed)
    modules -= {"purecrf", "__main__"}
    modules -= {name.partition("/")[0].removesuffix(".py") for name in included}
    if installed := sorted(filter(_must_be_installed, modules)):
        advice.append(f"where the bundle runs, it needs these installed: {', '.join(installed)}")
    return list(dict.fromkeys(advice))


def _parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{os.path.relpath(path)} is not valid Python: {error}") from None


def _imports(nodes: list[ast.AST]) -> Iterator[tuple[_Import, bool]]:
    """Each import, and whether the code carries on if it fails."""
    optional = {inner for node in nodes for part in _guarded(node) for inner in ast.walk(part)}
    for node in nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            yield node, node in optional


def _guarded(node: ast.AST) -> list[ast.stmt]:
    """The statements within a `try` or a `with suppress(...)` that outlives an ImportError."""
    if isinstance(node, ast.With):
        names = {name for item in node.items for name in map(name_of, ast.walk(item))}
        return node.body if "suppress" in names and names & _CATCH_IMPORTS else []
    if isinstance(node, ast.Try):
        for handler in node.handlers:
            if handler.type is None or _CATCH_IMPORTS & set(map(name_of, ast.walk(handler.type))):
                return [] if any(map(_gives_up, ast.walk(handler))) else node.body + node.orelse
    return []


def _gives_up(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) or name_of(node) == "exit"


def _top_names(node: _Import) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name.partition(".")[0] for alias in node.names]
    return [node.module.partition(".")[0]] if node.module and not node.level else []


def _neighbours(node: _Import, path: Path, root: Path) -> Iterator[tuple[str, Path]]:
    """The name and file of each module under `root` that an import at `path` runs."""
    start, names = root, [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        start = _absolute(path.joinpath(*[".."] * node.level)) if node.level else root
        names = [f"{node.module}.{name}" if node.module else name for name in names]
    for parts in (name.split(".") for name in names if name.partition(".")[0] != "purecrf"):
        for end in range(1, len(parts) + 1):
            module = start.joinpath(*parts[:end])
            for file in filter(Path.is_file, (module / "__init__.py", Path(f"{module}.py"))):
                yield ".".join(parts[:end]), file


def _must_be_installed(module: str) -> bool:
    """Whether a top-level module is outside the standard library."""
    try:
        spec = find_spec(module)
    except (ImportError, ValueError):  # a module that was made at run time has no spec
        return False
    if spec is None:  # it may be another system's, as winreg is; only Python 3.10 on can tell
        return module not in getattr(sys, "stdlib_module_names", ())
    if spec.origin in ("built-in", "frozen") or module in sys.builtin_module_names:
        return False
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), "")).resolve()
    standard = (
        sysconfig.get_path("stdlib"),
        sysconfig.get_path("platstdlib", vars={"platbase": sys.base_exec_prefix}),
        os.path.join(sys.base_exec_prefix, "DLLs"),  # Windows
    )
    is_inside = any(Path(folder).resolve() in place.parents for folder in standard)
    return not is_inside or "site-packages" in place.parts


def _about_data_files(nodes: list[ast.AST], path: Path, packed: Collection[Path]) -> Iterator[str]:
    """Advice on the files that the code seems to read, and that a bundle would not find."""
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    reads = [call for call in calls if re.search(_READERS, name_of(call)) and not _writes(call)]
    if not reads:
        return
    # A file's name may reach the call by way of a variable, but a plain word is seldom one.
    names = _strings([node for call in reads for node in ast.walk(call)])
    written = _strings([node for call in filter(_writes, calls) for node in ast.walk(call)])
    names |= {name for name in _strings(nodes) - written if "." in name}
    uses_get_data = "get_data" in map(name_of, reads)
    for name in sorted(names):
        found = [_absolute(at / name) for at in (path.parent, Path()) if os.path.isfile(at / name)]
        if found and not (found[0] in packed and uses_get_data):
            steps = "" if found[0] in packed else f"add --include {os.path.relpath(found[0])}, and "
            yield (
                f"{os.path.relpath(path)} names the file {name}; for the bundle to find it in any "
                f"folder, {steps}read it with pkgutil.get_data(__name__, ...)"
            )


def _writes(call: ast.Call) -> bool:
    modes = _strings([*call.args, *(keyword.value for keyword in call.keywords)])
    return name_of(call) == "open" and any(re.fullmatch("[wax][bt]?", mode) for mode in modes)


def _strings(nodes: list[ast.AST]) -> set[str]:
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # a link keeps its name, by which the code knows it
