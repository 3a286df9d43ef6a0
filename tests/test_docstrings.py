"""The public API documents its arguments and results, and its examples run."""

import dataclasses
import doctest
import inspect
import re
from functools import cached_property

import pytest

import cmpa_core as cmpa
from cmpa_core import demo
from cmpa_core.core import models as registry
from cmpa_core.corpus import Receipt
from cmpa_core.corpus import kind as base
from cmpa_core.corpus.doubts import MergePreview
from cmpa_core.corpus.receipt import LeftOut, SourceRead
from cmpa_core.exports.report import report_html
from cmpa_core.kinds.anaphora import labels as anaphora
from cmpa_core.kinds.classes import labels as classes
from cmpa_core.project import Journal
from cmpa_core.project.adopting import Replacement
from cmpa_core.project.imports import ImportRecord
from cmpa_core.project.journal import Entry
from cmpa_core.project.workspace import Listing

MUST_HAVE_EXAMPLES = (
    "load fit Analysis Settings evaluate score simulate export Workspace Project Verdict Curation"
)


def public_objects():
    """Every public function, class, method and property, by name."""
    tops = [getattr(cmpa, name) for name in cmpa.__all__] + [Journal, Receipt, report_html]
    tops += [Entry, ImportRecord, LeftOut, Listing, MergePreview, Replacement, SourceRead]
    for module in (demo, registry, base, anaphora, classes):
        tops += [each for each in vars(module).values() if inspect.getmodule(each) is module]
    found = {}
    for top in filter(callable, tops):
        found[top.__name__] = top
        for name, member in inspect.getmembers(top) if inspect.isclass(top) else ():
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            if is_method or isinstance(member, property | cached_property):
                found[f"{top.__name__}.{name}"] = member
    return {name: each for name, each in found.items() if not re.search(r"(^|\.)_", name)}


PUBLIC = public_objects()


def section(text, title):
    return "".join(re.findall(rf"(?m)^{title}:\n((?:    .*\n?)+)", text))


def faults(thing):
    """What the docstring of a function, class or property lacks, or has in excess."""
    text = inspect.getdoc(thing)  # an override without a docstring has that of its base
    if not text:
        return ["no docstring"]
    is_named_tuple = hasattr(thing, "_fields")
    takes_nothing_new = inspect.isclass(thing) and "__init__" not in vars(thing)
    if not callable(thing) or (takes_nothing_new and not is_named_tuple):
        return []  # a property, or a class with no arguments of its own
    signature = inspect.signature(thing)
    if dataclasses.is_dataclass(thing):
        title, names = "Attributes", [each.name for each in dataclasses.fields(thing)]
    elif is_named_tuple:
        title, names = "Attributes", thing._fields
    else:
        title, names = "Args", list(signature.parameters)
    wanted = {name for name in names if name != "self" and not name.startswith("_")}
    described = set(re.findall(r"(?m)^    \**(\w+): \S", section(text, title)))
    found = [f"{name} is not described" for name in sorted(wanted - described)]
    found += [f"{name} does not exist" for name in sorted(described - wanted)]
    returns = not inspect.isclass(thing) and signature.return_annotation not in (None, "None")
    return found + ["the result is not described"] * (returns and not section(text, "Returns"))


def test_every_public_argument_and_result_is_documented():
    assert {"fit", "Project.update", "Journal.in_memory", "Curation.labels"} <= set(PUBLIC)
    assert {"Model.heading", "LabelKind.spell", "Anaphora.parse_gold"} <= set(PUBLIC)
    assert {name: found for name, each in PUBLIC.items() if (found := faults(each))} == {}


def test_an_incomplete_docstring_is_found():
    def scale(value, factor) -> float:
        """Scale a value.

        Args:
            value: A number.
            by: Another.
        """

    expected = ["factor is not described", "by does not exist", "the result is not described"]
    assert faults(scale) == expected


@pytest.mark.parametrize(
    "name",
    sorted(
        {name for name, each in PUBLIC.items() if ">>>" in (each.__doc__ or "")}
        | set(MUST_HAVE_EXAMPLES.split())
    ),
)
def test_the_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert result.attempted
    assert not result.failed
