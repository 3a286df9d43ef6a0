import pandas as pd
import pytest

import cmpa_core as cmpa
from cmpa_core.analysis.annotators import community_legend, roster
from cmpa_core.exports.block_lists import block_list
from cmpa_core.review import rulings
from cmpa_core.review.work_lists import ask_again, retraining_list
from tests.analysis.corpora import corpus_of, crowd_lines

CAREFUL = dict.fromkeys("abcde", 0.95)


@pytest.fixture(scope="module")
def analysis():
    """`lazy` always answers c0, and `blind` is right except that they take c2 for c1."""
    lines = crowd_lines(CAREFUL, items=90)
    lines += [f"m{item} lazy c0" for item in range(90)]
    lines += [f"m{item} blind c{min(item % 3, 1)}" for item in range(90)]
    lines += ["thin a c0", "thin b c1"]
    lines += [f"torn {name} {label}" for name, label in zip("abcd", ["c0", "c1"] * 2, strict=True)]
    return cmpa.fit(corpus_of(*lines))


def ruled(**kinds):
    return {name: cmpa.Ruling(name, kind) for name, kind in kinds.items()}


def test_a_flag_alone_blocks_nobody(analysis):
    assert analysis.annotators.set_index("annotator")["flag"]["lazy"] == "spammer"
    assert block_list({}, analysis.corpus).empty
    blocked = block_list(ruled(lazy="confirm", a="clear", b="exempt"), analysis.corpus)
    assert blocked[["annotator", "judgments"]].to_numpy().tolist() == [["lazy", 90]]


@pytest.mark.parametrize("kind", rulings.RULING_NAMES)
def test_any_ruling_ends_the_wait(analysis, kind):
    people = roster(analysis, community_legend(analysis))
    assert list(rulings.awaiting(rulings.with_rulings(people, {}))["annotator"]) == ["lazy"]
    after = rulings.with_rulings(people, ruled(lazy=kind))
    assert rulings.awaiting(after).empty
    assert ("spammer" in set(after["flag"])) == (kind == "confirm")
    assert after.set_index("annotator")["standing"]["lazy"] == rulings.RULING_NAMES[kind]


@pytest.mark.parametrize(
    ("kind", "then", "holds"),
    [("clear", 46, True), ("clear", 45, False), ("clear", 0, True), ("exempt", 5, True)],
)
def test_a_clearing_lapses_when_the_work_has_doubled(analysis, kind, then, holds):
    ruling = cmpa.Ruling("lazy", kind, judgments=then)
    assert ("lazy" in cmpa.Curation(analysis, (), {"lazy": ruling}).rulings) == holds


def test_retraining_names_the_weak_class_and_no_spammer(analysis):
    weak = retraining_list(cmpa.Curation(analysis))
    assert weak[["annotator", "class"]].to_numpy().tolist() == [["blind", "c2"]]
    assert weak["cases"][0] == pytest.approx(30, abs=1)
    cleared = retraining_list(cmpa.Curation(analysis, (), ruled(lazy="clear", blind="confirm")))
    assert set(zip(cleared["annotator"], cleared["class"], strict=True)) == {
        ("lazy", "c1"),
        ("lazy", "c2"),
    }


def test_a_thinly_judged_item_is_asked_before_a_much_disputed_one():
    lines = ["thin a x", "thin b y", "sure a x", "sure b x"]
    lines += [f"torn w{number} {'xy'[number % 2]}" for number in range(10)]
    analysis = cmpa.fit(corpus_of(*lines), model="majority")
    table = ask_again(analysis)
    assert dict(zip(table["markable"], table["worth"], strict=True)) == pytest.approx(
        {"thin": 0.5 * 3 / 5, "torn": 0.5 * 3 / 13}
    )
    assert list(ask_again(analysis, table["item"][:1])["markable"]) == ["torn"]


def test_the_lists_are_written_only_when_named(analysis, tmp_path):
    curation = cmpa.Curation(analysis, (), ruled(lazy="confirm"))
    assert "block-list.csv" not in cmpa.export(curation, tmp_path / "release")
    cmpa.export(curation, tmp_path, ["block-list", "retraining", "ask-again"])
    assert list(pd.read_csv(tmp_path / "block-list.csv")["annotator"]) == ["lazy"]
    assert list(pd.read_csv(tmp_path / "retraining.csv")["annotator"]) == ["blind"]
    assert "thin" in set(pd.read_csv(tmp_path / "ask-again.csv")["markable"])
