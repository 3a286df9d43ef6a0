import logging

import pytest
import udapi
from hypothesis import given, settings
from hypothesis import strategies as st

from cmpa_core.kinds.anaphora.formats.chainfiles import (
    Document,
    Mention,
    conll2012,
    conllua,
    corefud,
    jsonlines,
    parse,
)

FORMATS = [conll2012, conllua, corefud, jsonlines]
WORDS = [["Ann", "met", "Bo", "'s", "son", "."], ["It", "rained", "on", "them", "."]]
STORY = Document(
    "story",
    WORDS,
    [
        Mention(0, 0, "ann", "m1", kind="DN", source="model"),
        Mention(2, 4, "son", "m2", head=(4, 4), kind="DN", source="model"),
        Mention(2, 2, "bo", "m3", kind="DN", source="model"),
        Mention(6, 6, "rain", "m4", kind="NR", source="model"),
        Mention(9, 9, "both", "m5", kind="DO", source="person"),
    ],
    {"both": ["ann", "son"]},
)


def chains(document):
    return sorted(document.entities().values())


def sets(document):
    first = {name: spans[0] for name, spans in document.entities().items()}
    return {first[plural]: {first[each] for each in of} for plural, of in document.sets.items()}


def again(module, *documents):
    text, losses = module.write(documents)
    return parse(text), losses


def test_conll_ua_holds_everything():
    text, losses = conllua.write([STORY])
    assert [line.split("\t")[10] for line in text.splitlines() if line[:1].isdigit()] == [
        "(EntityID=1|MarkableID=m1|SemType=dn|ElementOf=5|Source=model)",
        "_",
        "(EntityID=2|MarkableID=m2|Min=5|SemType=dn|ElementOf=5|Source=model"
        "(EntityID=3|MarkableID=m3|SemType=dn|Source=model)",
        "_",
        ")",
        "_",
        "(EntityID=4-Pseudo|MarkableID=m4|SemType=expletive|Source=model)",
        "_",
        "_",
        "(EntityID=5|MarkableID=m5|SemType=do|Source=person)",
        "_",
    ]
    assert losses == []
    [read] = parse(text)
    assert [each._replace(entity="") for each in read.mentions] == [
        each._replace(entity="") for each in STORY.mentions
    ]


def test_conll_2012_says_what_it_lacks():
    assert conll2012.write([STORY]).losses == [
        "1 non-referring markable: left out.",
        "1 split antecedent: the plural has no link to its members.",
        "1 label from a person: used, but not marked as such.",
    ]


def test_udapi_reads_corefud_without_a_warning(caplog):
    document = udapi.Document()
    with caplog.at_level(logging.WARNING):
        document.from_conllu_string(corefud.write([STORY, STORY]).text)
        entities = document.coref_entities
    assert not caplog.records
    assert len(entities) == 8
    [them] = entities[3].mentions
    assert (them.other["markable"], them.other["source"]) == ("m5", "person")
    assert [each.mentions[0].head.form for each in entities[3].split_ante] == ["Ann", "son"]


@pytest.mark.parametrize("module", FORMATS)
def test_a_repeated_span_stays_with_the_persons_chain(module):
    mentions = [Mention(0, 0, "a"), Mention(2, 2, "a"), Mention(2, 2, "b", source="person")]
    [read], losses = again(module, Document("d", WORDS, mentions))
    assert chains(read) == [[(0, 0)], [(2, 2)]]
    assert "1 repeated span: written once." in losses


@pytest.mark.parametrize(
    ("module", "kept"), [(conllua, 1), (conll2012, 2), (corefud, 2), (jsonlines, 3)]
)
def test_crossing_spans_are_kept_where_they_can_be_read_back(module, kept):
    mentions = [Mention(0, 2, "a"), Mention(1, 3, "b"), Mention(2, 4, "a")]
    [read], losses = again(module, Document("d", WORDS, mentions))
    assert [each.span for each in read.mentions] == [each.span for each in mentions[:kept]]
    assert [loss[0] for loss in losses] == ([str(3 - kept)] if kept < 3 else [])


def test_corefud_joins_sentences_that_a_mention_spans():
    [read], losses = again(corefud, Document("d", WORDS, [Mention(4, 6, "a")]))
    assert (len(read.sentences), chains(read)) == (1, [[(4, 6)]])
    assert losses == ["1 sentence break inside a mention: the sentences are joined."]


@pytest.mark.parametrize("module", [conll2012, conllua, corefud])
def test_spaces_are_replaced_and_ids_stay_apart(module):
    documents = [Document(name, [["New York", "", "#", "=x"]]) for name in ("a b", "a_b", "#c")]
    read, losses = again(module, *documents)
    assert [each.name for each in read] == ["a_b_2", "a_b", "_c"]
    assert read[0].tokens == ["New_York", "_", "#", "=x"]
    assert [loss.split()[:2] for loss in losses] == [["6", "tokens"], ["2", "document"]]


@pytest.mark.parametrize("module", [conllua, corefud, jsonlines])
@pytest.mark.parametrize("markable", ["-1", "=x", "a (b|c), 5%20", "é:\u2028"])
def test_any_markable_id_comes_back(module, markable):
    [read], _ = again(module, Document("d", WORDS, [Mention(0, 1, "a", markable)]))
    assert read.mentions[0].markable == markable


@pytest.mark.parametrize("module", [conllua, corefud])
def test_sets_that_hold_each_other_or_one_member_are_not_written(module):
    mentions = [Mention(at, at, name) for at, name in enumerate("abcd")]
    document = Document("d", WORDS, mentions, {"a": "bc", "b": "ac", "d": ["c", "gone"]})
    [read], losses = again(module, document)
    assert len(read.sets) == 1
    assert losses == ["2 split antecedents: the plural has no link to its members."]


@st.composite
def documents(draw):
    sentences = draw(
        st.lists(st.lists(st.text(max_size=3), min_size=1, max_size=5), min_size=1, max_size=3)
    )
    at = st.integers(0, sum(map(len, sentences)) - 1)
    spans = draw(st.lists(st.tuples(at, at).map(sorted), max_size=10))
    mentions = [Mention(*span, draw(st.sampled_from("abcd"))) for span in spans]
    return Document(draw(st.text(max_size=4)), sentences, mentions, {"d": ["a", "b"]})


@pytest.mark.parametrize("module", FORMATS)
@settings(max_examples=60)
@given(documents())
def test_every_mention_comes_back_in_its_chain_or_is_counted(module, document):
    [read], losses = again(module, document)
    dropped = sum(int(loss.split()[0]) for loss in losses if " span" in loss)
    assert len(read.mentions) + dropped == len(document.mentions)
    assert len(read.tokens) == len(document.tokens)
    for chain in chains(read):
        assert any(set(chain) <= set(original) for original in chains(document))
    if not dropped:
        assert chains(read) == chains(document)
        if not any("split antecedent" in loss for loss in losses):
            assert sets(read) == sets(document)
