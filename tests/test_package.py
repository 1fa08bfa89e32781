"""What may import what, and the names that are offered."""

import ast
import graphlib
import importlib.util
import re

import mabcs_lib as mabcs
from tests.helpers import ROOT

PATHS = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in (ROOT / "mabcs_lib").rglob("*.py")}


def imports(module):
    """The library's modules that this one imports as it runs, at the top or inside a function."""
    found = set()
    tree = ast.parse(PATHS[module].read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING:")]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            found |= {source, *(f"{source}.{alias.name}" for alias in node.names)}
    return found & PATHS.keys()


def test_no_import_is_circular():
    assert len(list(graphlib.TopologicalSorter({module: imports(module) for module in PATHS}).static_order())) > 40


def part_of(module):
    return module.split(".")[1]


def parts_imported_by(part):
    return {part_of(other) for module in PATHS if part_of(module) == part for other in imports(module)} - {part}


def test_the_paper_knows_nothing_of_practice():
    users = {part_of(module) for module in PATHS if "practice" in parts_imported_by(part_of(module))}
    assert users == {"__init__", "notebook"}
    assert parts_imported_by("files") == {"checks"}
    assert "policies" not in parts_imported_by("plots") | parts_imported_by("bounds")


def test_only_an_init_file_passes_names_on():
    for module, path in PATHS.items():
        assert module.endswith("__") or re.search("^(def|class) ", path.read_text(encoding="utf-8"), re.MULTILINE)


def test_all_lists_every_public_function_and_class():
    gathered = {name for name, value in vars(mabcs).items() if callable(value) and not name.startswith("_")}
    assert set(mabcs.__all__) == gathered - {"ModuleType", "import_module"} | {"BUNDLED", "bounds", "plots", "policies"}
