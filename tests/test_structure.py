"""The rules of the architecture page that the import contracts in pyproject.toml cannot state."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from cmpa_core.kinds import KINDS

ROOT = Path(__file__).parents[1]
# Each of these modules imports by name, and may reach any module under the packages beside it.
BY_NAME = {
    "cmpa_core.kinds": list(KINDS.values()),
    "cmpa_core.cli": ["cmpa_core.cli"],
}
ABOUT_ONE_KIND = ("cmpa_core/resolver/", "cmpa_core/project/migrations/")


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("cmpa_core", include_external_packages=True, cache_dir=None)


def shared_files():
    files = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("cmpa_core/**/*.py")]
    names = {path.relative_to(ROOT).as_posix(): path for path in files}
    return {
        name: path.read_text(encoding="utf-8")
        for name, path in names.items()
        if not name.startswith(("cmpa_core/kinds/", *ABOUT_ONE_KIND))
    }


def test_there_is_no_cycle_even_through_modules_named_in_strings(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    for stub in ROOT.glob("cmpa_core/*/__init__.pyi"):  # names that are imported on first use
        package = f"cmpa_core.{stub.parent.name}"
        named = re.findall(r"(?m)^from (\.[\w.]+) import", stub.read_text(encoding="utf-8"))
        imports[package] |= {package + each for each in named}
    for module, packages in BY_NAME.items():
        imports[module] |= {each for name in packages for each in graph.find_descendants(name)}
    ordered = list(TopologicalSorter(imports).static_order())  # raises, and names the cycle
    assert ordered.index("cmpa_core.kinds.ratings.fit") < ordered.index("cmpa_core.api.fitting")


def test_no_other_module_imports_by_name():
    importing = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in ROOT.glob("cmpa_core/**/*.py")
        if re.search(r"\b(import_module|__import__)\(", path.read_text(encoding="utf-8"))
    }
    # The cache looks up the classes that it stored, which it never calls on otherwise.
    assert {name for name in importing if not name.startswith("cmpa_core.project")} == set(BY_NAME)


def test_no_kind_imports_another(graph):
    crossings = [
        (one, other)
        for one in KINDS.values()
        for other in KINDS.values()
        if one != other
        and graph.direct_import_exists(importer=one, imported=other, as_packages=True)
    ]
    assert not crossings


def test_no_page_imports_a_kind():
    naming = [name for name, text in shared_files().items() if "cmpa_core.kinds." in text]
    assert [name for name in naming if not name.startswith("cmpa_core/")] == []


def asks_for_the_kind(node):
    """Whether this compares something with a kind's name, or reads `anaphoric`."""
    if isinstance(node, ast.Attribute):
        return node.attr == "anaphoric"
    if not isinstance(node, ast.Compare):
        return False
    sides = [part for side in (node.left, *node.comparators) for part in ast.walk(side)]
    named = any(isinstance(part, ast.Constant) and part.value in KINDS for part in sides)
    return named and bool(re.search(r"kind|label_type", ast.unparse(node)))


def test_shared_code_never_asks_which_kind_it_has():
    asking = [
        (name, ast.unparse(node))
        for name, text in shared_files().items()
        for node in ast.walk(ast.parse(text))
        if asks_for_the_kind(node)
    ]
    # That is the public `Corpus.anaphoric`, which nothing in the package reads.
    assert asking == [("cmpa_core/corpus/tables.py", "self.kind.name == 'anaphora'")]


@pytest.mark.parametrize(
    "line", ['corpus.kind.name == "rating"', 'label_type in ("multi", "x")', "corpus.anaphoric"]
)
def test_such_a_question_would_be_noticed(line):
    assert any(map(asks_for_the_kind, ast.walk(ast.parse(line))))
