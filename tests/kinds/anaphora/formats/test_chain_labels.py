from dataclasses import replace
from unicodedata import normalize

import pytest

from cmpa_core import InputError, load
from cmpa_core.kinds.anaphora.formats.chainfiles import Mention, conll2012, conllua, corefud
from cmpa_core.kinds.anaphora.labels import antecedents_of
from cmpa_core.readers import Upload
from tests.corpus.findings import said
from tests.kinds.anaphora.formats.teams import (
    CAREFUL,
    CAREFUL_LABELS,
    FOX,
    HASTY,
    HASTY_LABELS,
    HEN,
    SLEEPER,
    conll,
    labels_of,
    marked,
)


def team(skip_broken=False, **files):
    uploads = [Upload(f"{name}.conll", text.encode()) for name, text in files.items()]
    return load(*uploads, skip_broken=skip_broken)


@pytest.mark.parametrize("module", [conll2012, conllua, corefud])
def test_a_first_mention_is_new_and_each_other_links_to_the_last(module):
    corpus = team(ann=module.write([marked(CAREFUL)]).text, bob=conll(HASTY))
    assert corpus.anaphoric
    assert labels_of(corpus.judgments, annotator="ann") == CAREFUL_LABELS
    assert labels_of(corpus.judgments, annotator="bob") == HASTY_LABELS
    assert corpus.markables["text"].tolist() == ["The fox", "Zoë", "It", "her", "They"]
    assert corpus.documents[["document", "sentences"]].to_numpy().tolist() == [["fox", [0, 5, 10]]]
    assert "1 of 5" in said(corpus, "spans_not_shared")


def test_a_judgment_knows_its_line():
    assert team(ann=conll(CAREFUL)).judgments["line"].tolist() == [2, 5, 8, 11, 14]


@pytest.mark.parametrize("module", [conllua, corefud])
def test_a_plural_links_to_the_latest_mention_of_each_member(module):
    text = module.write([marked(CAREFUL, sets={"2": ["0", "1"]})]).text
    assert labels_of(team(ann=text).judgments)["m11"] == "DO(m6 m9)"


def test_non_referring_markables_and_heads_are_kept():
    mentions = [
        Mention(0, 1, "a", head=(1, 1)),
        Mention(3, 3, "b", kind="PR"),
        Mention(5, 5, "c", kind="NR"),
    ]
    corpus = team(ann=conllua.write([replace(marked([]), mentions=mentions)]).text)
    assert labels_of(corpus.judgments) == {"m1_2": "DN", "m4": "PR", "m6": "NR"}
    assert corpus.markables["head_start"].tolist() == [1, -1, -1]


def test_the_universal_anaphora_example_gives_its_split_antecedents(shared_data):
    corpus = load(shared_data / "scorer-cases" / "universal-anaphora-example.conllua")
    labels = corpus.judgments["label"].astype("str")
    assert labels.str.contains(" ").any()
    antecedents = {each for label in labels for each in antecedents_of(label)}
    assert antecedents <= set(corpus.markables["markable"])


def test_a_span_in_two_chains_counts_once():
    corpus = team(ann=conll(CAREFUL).replace("(1)", "(1)|(0)", 1))
    assert labels_of(corpus.judgments) == CAREFUL_LABELS
    assert corpus.receipt.left_out()["line"].tolist() == [5]
    assert (corpus.receipt.read, corpus.receipt.kept) == (6, 5)


def test_chains_do_not_run_from_one_part_into_the_next():
    text = conll2012.write([marked(CAREFUL), marked(SLEEPER, HEN, part=1)]).text
    judgments = team(ann=text).judgments
    assert labels_of(judgments, document="fox_part1") == {"m1_2": "DN", "m5": "DO(m1_2)"}


def test_padded_columns_spare_bars_and_spaces_in_the_id_are_read():
    rows = [("Her", "(1|(2)"), ("own", "(3||(4)|"), ("fox", "1)|3)")]
    lines = [
        f"a b.txt   0 {at:3} {word:>10} - - *  {marks}" for at, (word, marks) in enumerate(rows)
    ]
    corpus = team(ann="\n".join(["#begin document (a b.txt); part 000", *lines, "#end document"]))
    assert corpus.markables["text"].tolist() == ["Her own fox", "Her", "own fox", "own"]


def test_another_tokenisation_is_shown_where_it_starts():
    odd = conll(HASTY, FOX.replace("bowed", "bow ed"))
    with pytest.raises(InputError) as caught:
        team(ann=odd, bob=conll(HASTY), cy=conll(CAREFUL))
    assert (caught.value.source, caught.value.line) == ("ann.conll", 9)
    assert caught.value.cause == (
        "The document 'fox' is tokenised differently from token 7 on: this file has "
        "“Zoë . It [bow] ed to her” where bob.conll, line 9, has “Zoë . It [bowed] to her .”."
    )
    corpus = team(skip_broken=True, ann=odd, bob=conll(HASTY), cy=conll(CAREFUL))
    assert set(corpus.judgments["annotator"]) == {"bob", "cy"}


def test_a_text_that_stops_early_is_shown_too():
    with pytest.raises(InputError, match=r"her \. They \[the end\]"):
        team(ann=conll(CAREFUL), bob=conll(HASTY, FOX.removesuffix(" ran")))


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: normalize("NFD", text).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n\n", "\n").encode(),
    ],
)
def test_a_file_saved_another_way_still_lines_up(resave):
    files = Upload("ann.conll", conll(CAREFUL).encode()), Upload("bob.conll", resave(conll(HASTY)))
    assert labels_of(load(*files).judgments, annotator="bob") == HASTY_LABELS


@pytest.mark.parametrize("module", [conll2012, conllua, corefud])
@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), (" ", "\xa0"), ("\n#", "\n\ufeff#")])
def test_odd_line_ends_and_spaces_do_not_hide_the_format(module, old, new):
    text = module.write([marked(CAREFUL)]).text.replace(old, new)
    assert labels_of(team(ann=text).judgments, document="fox") == CAREFUL_LABELS


def test_someone_who_marked_nothing_gives_no_judgments():
    corpus = team(ann=conll(CAREFUL), bob=conll([]))
    assert set(corpus.judgments["annotator"]) == {"ann"}
    assert "bob.conll" in said(corpus, "nothing_marked")
    with pytest.raises(InputError, match="No mention"):
        team(bob=conll([]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#FORMAT=WebAnno TSV 3.3\n\n#Text=A\n1-1\t0-1\tA\t", "WebAnno TSV.*CoNLL 2012"),
        ("# sent_id = 1\n1\tA" + "\t_" * 8, "declares no coreference"),
    ],
)
def test_a_near_relative_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        team(ann=text)
