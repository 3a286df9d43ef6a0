"""A model of the first format keeps its predictions. Never write `model-1.zip` again.

Release 168bf7b wrote all that is in it: a tiny random encoder, a model trained on made-up stories,
and what that model predicted. The weights were rounded before saving, so that they compress.
"""

import shutil
from pathlib import Path

import pytest

from cmpa_core import resolver


@pytest.fixture(autouse=True)
def frozen(monkeypatch, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("model-1.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("inputs", "given_mentions", "expected"),
    [
        (["stories.conllua", "tale.txt"], False, "found.conllua"),
        (["stories.conllua"], True, "linked.conllua"),
    ],
)
def test_it_predicts_what_the_release_predicted(inputs, given_mentions, expected):
    found = resolver.predict("model", *inputs, given_mentions=given_mentions)
    resolver.write(found, "today.conllua")
    assert Path("today.conllua").read_text("utf-8") == Path(expected).read_text("utf-8")


def test_it_can_be_trained_further():
    resolver.train("stories.conllua", out="further", start_from="model", epochs=1)
    assert resolver.predict("further", "tale.txt")[0].entities()
