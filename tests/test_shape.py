"""The shape that docs/architecture.md describes, and what tools can see of the API."""

import ast
import graphlib
import pydoc
import re
import typing
from collections import defaultdict

import pytest
from known_answers import public_functions
from support import ROOT

import purecrf
from purecrf import InputError

PACKAGE = ROOT / "purecrf"
TREES = {
    path.relative_to(PACKAGE).with_suffix("").parts: ast.parse(path.read_text("utf-8"))
    for path in sorted(PACKAGE.rglob("*.py"))
}
LAYERS = [
    "core",
    "errors limits parts pickles old_pickles",
    "features",
    "weights model",
    "decoding",
    "rules",
    "formats",
    "fast result tagger",
    "ingredients tools",
    "__init__ __main__ compat cli",
]
# Each has one entry that leads into ingredients/.
TABLES = [("features", "tokenizers"), ("rules", "language")]


def imported(module):
    """The package's own modules that one of them imports, at the top or inside a function."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = (*module[: -node.level], *filter(None, (node.module or "").split(".")))
            for alias in node.names:
                named = (*base, alias.name)
                tried = [named, (*named, "__init__"), base, (*base, "__init__")]
                yield next(candidate for candidate in tried if candidate in TREES)


def test_no_layer_imports_a_later_one():
    rank = {name: i for i, names in enumerate(LAYERS) for name in names.split()}
    for module in TREES:
        for other in set(imported(module)):
            is_entry = (module, other[0]) in ((table, "ingredients") for table in TABLES)
            assert is_entry or rank[other[0]] <= rank[module[0]], (module, other)


def test_no_imports_go_in_a_circle():
    graph = {module: set(imported(module)) for module in TREES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(TREES)


def test_no_module_reads_a_private_field_of_anothers():
    for module, tree in TREES.items():
        nodes = list(ast.walk(tree))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        own = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
        own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
        own |= {"_asdict", "_fields", "_replace", "_dumpparser", "_logparser"}
        for node in attributes:
            private = node.attr.startswith("_") and not node.attr.endswith("__")
            if private and ast.unparse(node.value) != "self":
                assert node.attr in own, (module, ast.unparse(node))


def types_in(tree):
    """The classes and type aliases that a module defines. A TypeVar is neither."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign) and "TypeVar" not in ast.unparse(node.value):
            yield from re.findall(r"^_?[A-Z]\w*[a-z]\w*$", ast.unparse(node.targets[0]))


def test_each_type_has_a_name_of_its_own():
    homes = defaultdict(set)
    for module, tree in TREES.items():
        for name in types_in(tree):
            homes[name].add("/".join(module))
    # Each output format has its Writer, and a stand-in takes the names of what it replaces.
    homes["Writer"] = {home for home in homes["Writer"] if not home.startswith("cli/write/")}
    for name in "Model", "Tagger":
        homes[name] -= {"compat/CRFPP", "compat/pycrfsuite/__init__", "core/pycrfsuite"}
    assert (homes["Row"], homes["Tagger"]) == ({"core/basics"}, {"tagger"})
    assert {name: found for name, found in homes.items() if len(found) > 1} == {}


def test_dir_and_help_show_every_public_name():
    page = pydoc.plain(pydoc.render_doc(purecrf))
    for name in purecrf.__all__:
        assert name in dir(purecrf)
        assert f"    {name}(" in page or f"    class {name}(" in page


def test_what_public_functions_return_is_exported():
    def classes(hint):
        yield from (found for part in typing.get_args(hint) for found in classes(part))
        if isinstance(hint, type) and hint.__module__.startswith("purecrf"):
            yield hint.__name__

    hints = [typing.get_type_hints(function) for function in public_functions(purecrf)]
    returned = {name for hint in hints for name in classes(hint.get("return"))}
    assert {"Result", "Evaluation", "Tally"} <= returned <= set(purecrf.__all__)


@pytest.mark.parametrize(
    ("name", "argument", "kind"),
    [
        ("quantize", 8, "Model"),
        ("prune", 0.1, "Model"),
        ("adjust", {}, "Model"),
        ("evaluate", [], "Tagger"),
        ("explain", "2 eggs", "Tagger"),
    ],
)
def test_a_tool_given_a_path_says_what_it_needs(name, argument, kind):
    with pytest.raises(InputError, match=f"{name} needs a {kind}, as .* not 'm.json'"):
        getattr(purecrf, name)("m.json", argument)
