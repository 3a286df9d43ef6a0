from hypothesis import given
from hypothesis import strategies as st

from cmpa_core.analysis.text.layout import lay_out_paragraphs


def shown(text, spans, paragraphs=()):
    def spell(piece):
        return piece if isinstance(piece, str) else "]" if piece is None else f"[{piece}:"

    return [
        "".join(map(spell, pieces))
        for pieces in lay_out_paragraphs(text.split(), paragraphs, spans)
    ]


def test_markables_nest():
    assert shown("in his throat .", [(1, 2), (1, 1)]) == ["in [0:[1:his] throat]."]


def test_a_crossing_markable_is_closed_and_opened_again():
    assert shown("a b c", [(0, 1), (1, 2)]) == ["[0:a [1:b]] [1:c]"]
    assert shown("a b c", [(0, 2)], [0, 2]) == ["[0:a b]", "[0:c]"]


def test_a_markable_without_a_place_is_left_out():
    assert shown("a b", [(-1, -1), (1, 1)]) == ["a [1:b]"]


def test_quotes_and_punctuation_are_set_tight():
    text = '" I would , " said he , "if you do n\'t . " The Wolf \'s throat'
    assert shown(text, []) == ['"I would," said he, "if you don\'t." The Wolf\'s throat']
    assert shown("' The robbers ' den , ' she said", []) == ["'The robbers' den,' she said"]


@given(
    st.lists(st.lists(st.integers(0, 9), min_size=2, max_size=2).map(sorted), max_size=8),
    st.lists(st.integers(0, 10), max_size=3),
)
def test_every_markable_covers_exactly_its_tokens(spans, paragraphs):
    covered, text = [[] for _ in spans], []
    for pieces in lay_out_paragraphs([str(n) for n in range(10)], paragraphs, spans):
        stack = []
        for piece in pieces:
            if isinstance(piece, str):
                for tokens in (text, *(covered[number] for number in stack)):
                    tokens += map(int, piece.split())
            else:
                stack.pop() if piece is None else stack.append(piece)
        assert not stack
    assert text == list(range(10))
    assert covered == [list(range(start, end + 1)) for start, end in spans]


def test_a_word_that_starts_with_punctuation_keeps_its_space():
    tokens = ["it", "’s", ".5", "of", ".NET", "...", "!"]
    assert lay_out_paragraphs(tokens, [], []) == [["it’s .5 of .NET...!"]]
