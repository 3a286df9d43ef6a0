"""Each Python name that the manual shows exists, and takes the arguments that it is shown with."""

import ast
import inspect
import pkgutil
import re
from functools import reduce
from pathlib import Path

import pytest

import cmpa_core as cmpa
from tests.manual.reading import MANUAL, PAGES, listed, rows, spans

API = PAGES["docs/reference/api.md"]
_FILE_ENDINGS = ("sqlite", "csv", "json", "zip")


@pytest.fixture(scope="module")
def known(analysis, evaluation, project):
    """What the manual means by the first word of a dotted name."""
    things = (analysis, analysis.corpus, analysis.agreement, evaluation, project)
    things += (project.curation(), project.changes(), cmpa.Workspace(project.folder.parent))
    found = {name: getattr(cmpa, name) for name in cmpa.__all__}
    for thing in things:
        found[type(thing).__name__] = thing
        found.setdefault(type(thing).__name__.lower(), thing)
    return found | {"cmpa": cmpa, "cmpa_core": cmpa}


def fault(shown, known):
    """Why a name such as `project.attach(machines=...)` would not work, or None."""
    dotted, _, arguments = shown.partition("(")
    first, *rest = dotted.split(".")
    try:
        if first == "cmpa_core":
            thing = pkgutil.resolve_name(dotted)
        else:
            thing = reduce(getattr, rest, known[first]) if rest else getattr(cmpa, first)
    except AttributeError:
        return f"{shown}: no such name"
    if not arguments:
        return None
    # A signature's `*` and `...` are no arguments.
    call = ast.parse("f(" + re.sub(r"\*, |, \.\.\.(?=\))", "", arguments), mode="eval").body
    named = [each.arg for each in call.keywords if each.arg]
    positional = call.args
    if "*" in arguments.partition(",")[0] and not isinstance(call.args[0], ast.Starred):
        named, positional = named + [each.id for each in call.args], []
    try:
        inspect.signature(thing).bind_partial(*positional, **dict.fromkeys(named))
    except TypeError as error:
        return f"{shown}: {error}"
    return None


def faults(names, known):
    return [found for name in names if (found := fault(name, known))]


def names_in(text, known):
    """The dotted names and the calls that start with something known."""
    return [
        span
        for span in spans(text)
        if (start := re.fullmatch(r"(\w+)((\.\w+)+(\(.*\))?|\(.*\))", span))
        and start[1] in (known if start[3] else cmpa.__all__)
        and not span.endswith(_FILE_ENDINGS)
    ]


def test_the_names_in_the_text(known):
    names = names_in(MANUAL, known)
    assert len(names) > 30
    assert faults(names, known) == []


def test_the_names_and_attributes_in_the_lists_of_the_api(known):
    names = [name for row in rows(API, "Name") for name in spans(row[0])]
    for owner, has in rows(API, "Class", "Has"):
        owner = spans(owner)[0]
        names.append(owner)
        if has.startswith("`"):
            names += [f"{owner.partition('(')[0]}.{name}" for name in listed(has)]
    (of_corpus,) = (has for name, has in rows(API, "Name") if name == "`Corpus`")
    names += [f"corpus.{name}" for name in listed(of_corpus)]
    assert {"Project.journal.undo", "corpus.digest", "Workspace.adopt"} <= set(names)
    assert faults(names, known) == []


def test_the_classes_and_modules_whose_docstrings_are_shown(known):
    names = re.findall(r"(?m)^\.\. auto\w+:: (\S+)", MANUAL)
    assert "cmpa_core.project.Journal" in names
    assert faults(names, known) == []


def test_the_keywords_for_reading(known):
    options = rows(PAGES["docs/reference/formats.md"], "To", "`load`")
    keywords = re.findall(r"`(\w+)=", " ".join(row[1] for row in options))
    assert len(keywords) > 10
    assert faults([f"load({keyword}=...)" for keyword in keywords], known) == []


def test_the_settings_have_the_defaults_that_are_shown():
    shown = {row[0].strip("`"): row[1].strip("`") for row in rows(API, "Setting", "Default")}
    assert len(shown) > 5
    assert {name: str(getattr(cmpa.Settings(), name)) for name in shown} == shown


def test_the_report_is_also_where_the_released_manuals_show_it():
    assert pkgutil.resolve_name("cmpa_core.exports.report.report_html") is cmpa.report_html


def test_the_package_declares_its_types():
    assert Path(cmpa.__file__).with_name("py.typed").exists()


@pytest.mark.parametrize(
    "stale",
    [
        "cmpa.refit",
        "cmpa_core.demo.load_all()",
        "project.journal.forget(key)",
        "Evaluation.verdicts",
        "plan_batch(curation, budget, least=1)",
        "project.fill_from(name, again)",
        "simulate(*, items, annotators, ...)",
    ],
)
def test_a_name_that_is_out_of_date_is_found(stale, known):
    (found,) = faults(names_in(f"Use `{stale}`, not `cmpa.fit(corpus)`.", known), known)
    assert found.startswith(stale)
