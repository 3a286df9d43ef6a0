import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmpa_core import InputError
from cmpa_core.kinds.anaphora.formats.chainfiles import conll2012, corefud, parse
from tests.kinds.anaphora.formats.test_chain_writing import FORMATS, STORY


def old(*cells):
    rows = [f"d 0 {at} w{at} {cell}" for at, cell in enumerate(cells)]
    return "\n".join(["#begin document (d); part 002", *rows, "#end document"])


def ua(*cells):
    rows = [f"{at} w {cell}" for at, cell in enumerate(cells, 1)]
    return "\n".join(["# global.columns = ID FORM IDENTITY", *rows])


def ud(*cells, fields="eid-etype-head-other", ids=range(1, 9)):
    rows = [f"{at}\tw" + "\t_" * 7 + f"\t{cell}" for at, cell in zip(ids, cells, strict=False)]
    return "\n".join([f"# global.Entity = {fields}", *rows])


def test_conll_2012_brackets_nest_with_or_without_bars():
    [document] = parse(old("(1(1|(2)", "1)", "_", "(3)1)"))
    assert document.entities() == {"1": [(0, 3), (0, 1)], "2": [(0, 0)], "3": [(3, 3)]}
    assert (document.name, document.part, document.tokens[3]) == ("d", 2, "w3")


def test_corefud_follows_the_declared_fields_and_counts_words_and_empty_nodes():
    cells = "_", "Entity=(person-7|SpaceAfter=No", "Entity=7)", "Entity=(person-7)"
    [document] = parse(ud(*cells, fields="etype-GRP", ids=["1-2", 1, 2, "2.1"]))
    assert document.entities() == {"7": [(0, 1), (2, 2)]}


@pytest.mark.parametrize(
    "text",
    [
        ud("Entity=(e1[1/2]--1)", "_", "Entity=(e1[2/2]--1", "Entity=e1[2/2])"),
        ua("(EntityID=1|MarkableID=m)", "_", "(EntityID=1|MarkableID=m", ")"),
    ],
)
def test_a_discontinuous_mention_is_one_with_a_gap(text):
    [mention] = parse(text)[0].mentions
    assert (mention.span, mention.gaps) == ((0, 3), ((1, 1),))


@pytest.mark.parametrize("module", FORMATS)
def test_a_windows_file_reads_like_the_clean_one(module):
    text = module.write([STORY]).text
    assert parse("\ufeff" + text.replace("\n", " \r\n")) == parse(text)


JSON = '{"doc_key": "d", "sentences": [["a"]], "clusters": [[[0, 0]]]}\n'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (old("-", "(1", "-"), 3, "never closes"),
        (old("(1)", "1)"), 3, "closes no mention"),
        (old("(NP*"), 2, "not a mark"),
        (old("-").removesuffix("#end document"), 1, "has no end"),
        (old("-") + "\nd 0 0 w -", 4, "outside any document"),
        (ua("_", ")"), 3, "closes no mention"),
        (ua("(MarkableID=m)"), 2, "no EntityID"),
        (ua("_", ""), 3, "2 columns"),
        (ua("_", "(EntityID=1|ElementOf=9)"), 3, "'9', which has no mention"),
        (ud("_", "Entity=(e1--1"), 3, "never closes"),
        (ud("_", "_\t_"), 3, "11 columns"),
        (ud("Entity=(e1)|SplitAnte=e1"), 2, "not a mark"),
        (JSON + "{", 2, "not JSON"),
        (JSON + JSON.replace("0, 0", "0, 1"), 2, "not a span"),
        (JSON.replace('[["a"]]', '["a"]'), 1, "lists of tokens"),
        ("task,worker,label\n", None, "not a file of coreference chains"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(text, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        parse(text, "key.txt")
    assert (error.value.source, error.value.line) == ("key.txt", line)


def test_another_format_is_named():
    with pytest.raises(InputError, match="It is CorefUD, not CoNLL-2012"):
        conll2012.parse(corefud.write([STORY]).text)


@pytest.mark.parametrize("module", FORMATS)
@settings(max_examples=100)
@given(st.floats(0, 1), st.integers(0, 9), st.text('()|-=<,[]/1e\t\n #"', max_size=4))
def test_a_damaged_file_gives_sound_documents_or_an_input_error(module, where, cut, noise):
    text = module.write([STORY]).text
    at = int(where * len(text))
    with contextlib.suppress(InputError):
        for document in module.parse(text[:at] + noise + text[at + cut :]):
            assert all(
                0 <= each.start <= each.end < len(document.tokens) for each in document.mentions
            )


def test_the_scorers_cases(shared_data):
    files = [path for path in (shared_data / "scorer-cases").iterdir() if path.suffix != ".csv"]
    read = {path.name: parse(path.read_text(encoding="utf-8"), path.name) for path in files}
    assert len(read) == 49
    assert read["TC-A-7.response"][0].entities()["1"].count((3, 6)) == 2
    assert read["universal-anaphora-example.conllua"][0].sets == {"4": ["1", "2"]}


def test_the_litbank_annotations(shared_data):
    files = (shared_data / "ezcoref-litbank").rglob("*.conll")
    documents = [each for path in files for each in parse(path.read_text(encoding="utf-8"))]
    spans = [(each.name, mention.span) for each in documents for mention in each.mentions]
    assert (len(spans), len(set(spans))) == (7470, 1494)
