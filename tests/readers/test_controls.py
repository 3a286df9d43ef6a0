"""Reading controls, and what is said of doubtful ones."""

import pytest

from cmpa_core import InputError, load
from cmpa_core.corpus.pseudonyms import pseudonymised
from cmpa_core.readers import Upload
from tests.corpus.findings import said

PETS = Upload("pets.csv", b"item,worker,label\n1,a,cat\n1,b,cat\n2,a,dog\n2,b,cat\n")
STORY = Upload("story.csv", b"item,worker,label\nm1,a,DN\nm2,a,DN\nm3,a,DO(m1)\n")


def controlled(judgments, rows, header="item,label"):
    return load(judgments, controls=Upload("known.csv", f"{header}\n{rows}\n".encode()))


@pytest.mark.parametrize("header", ["item,label", "task,true_label", "markable,gold"])
def test_controls_are_spelled_as_the_answers_and_are_not_gold(header):
    corpus = controlled(PETS, "2,Cat\n1, DOG\n2,cat\n1,", header)
    assert corpus.controls.to_dict("list") == {"item": [0, 1], "label": ["dog", "cat"]}
    assert corpus.gold.empty
    assert (corpus.receipt.controls, corpus.receipt.notes) == (2, ())
    assert corpus.receipt.sources[1].format == "control table"
    assert pseudonymised(corpus).receipt.controls == 2


def test_anaphoric_controls_get_their_one_spelling():
    corpus = controlled(STORY, "m3,do( m2 m1 )\nm2,PR(m1)\nm1,none")
    assert corpus.controls["label"].tolist() == ["PR", "DO(m1 m2)"]


def test_other_controls_give_another_digest():
    assert controlled(PETS, "1,cat").digest != controlled(PETS, "1,dog").digest


@pytest.mark.parametrize(
    ("judgments", "rows", "kept", "code", "detail"),
    [
        (PETS, "1,cat\n9,dog", 1, "controls_unmatched", "1, such as '9'"),
        (PETS, "x1,cat", 0, "controls_other_ids", "'x1'"),
        (PETS, "1,cat\n2,fox", 2, "controls_unused", "1, such as 'fox'"),
        (STORY, "m2,DO(m9)", 1, "controls_dangling", "1, such as 'DO(m9)'"),
    ],
)
def test_doubtful_controls_get_a_note(judgments, rows, kept, code, detail):
    corpus = controlled(judgments, rows)
    assert len(corpus.controls) == kept
    assert detail in said(corpus, code)


def test_a_file_without_controls_is_named():
    corpus = controlled(PETS, "1,")
    assert corpus.controls.empty
    assert "known.csv" in said(corpus, "no_controls")


@pytest.mark.parametrize(
    ("judgments", "rows", "cause", "line"),
    [
        (PETS, "1,0\n2,1", "share no label with the judgments", 2),
        (PETS, "1,cat\n1,dog", "'1' has two different controls", 3),
        (STORY, "m1,DN\nm2,cat", "'cat' is not an anaphoric label", 3),
        (STORY, "m2,DO", "'DO' is not an anaphoric label", 2),
    ],
)
def test_misleading_controls_are_refused_by_file_and_line(judgments, rows, cause, line):
    with pytest.raises(InputError, match=cause) as caught:
        controlled(judgments, rows)
    assert (caught.value.source, caught.value.line) == ("known.csv", line)


def test_controls_in_the_folder_of_judgments_are_not_called_skipped(tmp_path):
    (tmp_path / "pets.csv").write_bytes(PETS.content)
    (tmp_path / "known.csv").write_text("item,label\n1,dog\n")
    receipt = load(tmp_path, controls=tmp_path / "known.csv").receipt
    assert (receipt.controls, receipt.notes) == (1, ())


def test_the_layout_of_mace_has_a_control_a_line():
    table, known = Upload("t.csv", b"a,b\nb,b\na,a\n"), Upload("known.txt", b"\n\nb\n")
    corpus = load(table, controls=known, layout="mace")
    assert corpus.controls.to_dict("list") == {"item": [2], "label": ["b"]}
