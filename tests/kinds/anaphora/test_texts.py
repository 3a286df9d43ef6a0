"""What holds without spaCy. tests/texts has the rest."""

import pytest

from cmpa_core import InputError
from cmpa_core.api.documents import read_documents
from cmpa_core.api.questions import question_of
from cmpa_core.corpus.build import build_corpus
from cmpa_core.kinds.anaphora import pipeline
from cmpa_core.readers import Upload

CONLL = """#begin document (tale); part 000
tale 0 0 {} (1)
tale 0 1 left -

tale 0 0 Her (2|(1)
tale 0 1 dog 2)
#end document
"""


@pytest.fixture(autouse=True)
def without_spacy(monkeypatch):
    monkeypatch.setattr(pipeline, "find_spec", lambda name: None)
    pipeline._parser.cache_clear()


def corpus_of(*inputs):
    raw = read_documents(inputs)
    return build_corpus(raw, question_of(raw), unjudged=True)


def test_plain_text_says_how_to_get_the_extra():
    with pytest.raises(InputError, match=r"pip install '\.\[texts\]'.*spacy download"):
        read_documents([Upload("a.txt", b"Ann left.")])


def test_chain_files_give_their_mentions_and_each_text_once(tmp_path):
    for file, name in {"a": "Ann", "b": "Ann", "c": "Eve"}.items():
        (tmp_path / f"{file}.conll").write_text(CONLL.format(name))
    (tmp_path / "README.txt").write_text("Three files.")
    corpus = corpus_of(tmp_path)
    assert corpus.documents["document"].tolist() == ["tale", "tale (2)"]
    assert corpus.documents["sentences"][0] == [0, 2]
    assert corpus.markables["text"].tolist()[:4] == ["Ann", "Her dog", "Her", "Eve"]
    assert corpus.anaphoric and corpus.judgments.empty and corpus.gold.empty
    assert {each.code for each in corpus.receipt.findings} == {"copy_skipped", "not_texts"}


def test_masxml_gives_its_markables_and_gold(shared_data, real_corpus):
    corpus = corpus_of(shared_data / "phrase-detectives")
    assert corpus.markables.equals(real_corpus.markables)
    assert corpus.gold.equals(real_corpus.gold)
    assert corpus.judgments.empty
    assert corpus.receipt.findings[0].code == "judgments_not_taken"


def test_masxml_needs_no_judgments(shared_data):
    corpus = corpus_of(shared_data / "phrase-detectives-inline")
    assert corpus.markables["text"][0] == "A Wolf"


def test_a_table_is_no_text(tmp_path):
    assert read_documents([Upload("items.txt", b"id\ttext\n1\tGood")]) is None
    (tmp_path / "items.csv").write_text("id,text\n1,Good")
    (tmp_path / "README.txt").write_text("Some reviews.")
    assert read_documents([tmp_path]) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"a " * 500_001, "limit of 1,000,000"), (b"a\0\1", "not plain text")],
    ids=["long", "binary"],
)
def test_what_cannot_be_parsed_is_refused_first(content, cause):
    with pytest.raises(InputError, match=cause):
        read_documents([Upload("a.txt", content)])


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("One.\nTwo.\n \nThree.", ["One. Two.", "Three."]),
        ("One\nmore.\r\nTwo.\n", ["One more.", "Two."]),
    ],
)
def test_paragraphs(text, paragraphs):
    assert pipeline.paragraphs_of(text) == paragraphs
