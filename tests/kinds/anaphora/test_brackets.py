import pytest

from cmpa_core import InputError
from cmpa_core.kinds.anaphora.brackets import read_brackets


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "story.txt"
        path.write_text(text, encoding="utf-8")
        return read_brackets(path)

    return read


def test_lines_are_sentences_and_blank_lines_part_paragraphs(read):
    raw = read("title: Rain\ngenre: fable\n\n[It|NR] rains.\nStay in.\n\nAt six o'clock, go.")
    document = raw.documents.iloc[0]
    assert document[["document", "title", "genre"]].tolist() == ["story", "Rain", "fable"]
    assert " ".join(document["tokens"]) == "It rains . Stay in . At six o'clock , go ."
    assert (document["sentences"], document["paragraphs"]) == ([0, 3, 6], [0, 6])


def test_markables_nest_and_the_head_is_starred_or_last(read):
    markables = read("[the *lid of [[Ann's|ann] pot]|lid] fell").markables
    assert markables[["text", "start", "end", "head_start"]].to_numpy().tolist() == [
        ["the lid of Ann's pot", 0, 5, 1],
        ["Ann's pot", 3, 5, 5],
        ["Ann's", 3, 4, 3],
    ]


def test_tags_become_readings_and_chains(read):
    gold = read(
        "[Ann|ann] told [Bea|bea] that [she|bea/ann] was [a genius|PR].\n"
        "[They|both=ann+bea] sang, [it|NR] rained, and [they|both] left.\n"
        "[Bea|bea] lost [a shoe], [the poor thing|bea/^bea]."
    ).gold
    assert gold[["label", "others", "chain"]].to_numpy().tolist() == [
        ["DN", "", "ann"],
        ["DN", "", "bea"],
        ["DO(m2)", "DO(m1)", "bea"],
        ["PR", "", ""],
        ["DO(m1 m2)", "", "both"],
        ["NR", "", ""],
        ["DO(m5)", "", "both"],
        ["DO(m2)", "", "bea"],
        ["DN", "", "m9"],
        ["DO(m8)", "DO(m2)", "bea"],
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("[Bea left.", "not closed"),
        ("Bea|bea] left.", "outside any markable"),
        ("[She|ann/bea] left.", "'bea' has not been mentioned"),
    ],
)
def test_a_slip_is_reported_with_its_line(read, line, cause):
    with pytest.raises(InputError, match=f"story.txt, line 2: .*{cause}"):
        read(f"[Ann|ann] came.\n{line}")
