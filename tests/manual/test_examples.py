"""The manual's Python examples run, and print what it shows.

`tests/dashboard/test_tutorials.py` follows the tutorials, and `tests/resolver` runs the resolver's.
"""

import re
import shutil
from pathlib import Path

import pytest

from tests.manual.reading import PAGES, blocks

WITH_EXAMPLES = [
    name for name, text in PAGES.items() if blocks(text, "python") and "resolver" not in name
]


@pytest.fixture(autouse=True)
def users_files(answers_file, monkeypatch, tmp_path):
    """The files that the examples name, in the working folder."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(answers_file, "judgments.csv")
    Path("exports").mkdir()
    rows = [f"fox,{item},{person},DN" for item in ("m2", "m7") for person in "abc"]
    Path("exports/fox.csv").write_text("\n".join(["document,markable,annotator,label", *rows]))


def run_examples(page, capsys):
    """Run a page's examples in order, and give the names that they define."""
    names = {}
    for code, shown in re.findall(r"(?ms)^```python\n(.*?)^```(?:\s+```text\n(.*?)^```)?", page):
        exec(code, names)
        assert capsys.readouterr().out == shown
    return names


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_of_a_page(page, capsys):
    assert "cmpa" in run_examples(PAGES[page], capsys)


def test_the_verdict_in_the_example_counts(capsys):
    project = run_examples(PAGES["docs/reference/api.md"], capsys)["project"]
    assert project.curation().labels.set_index("markable")["source"]["m7"] == "person"


def test_an_example_that_prints_something_else_fails(capsys):
    with pytest.raises(AssertionError):
        run_examples("```python\nprint(1)\n```\n\n```text\n2\n```", capsys)
