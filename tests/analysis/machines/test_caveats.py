import pytest

import cmpa_core as cmpa
from cmpa_core.analysis.machines.caveats import caveats
from cmpa_core.api.fitting import scoring_of
from cmpa_core.cli import main
from tests.analysis.machines.crowds import noisy, table

TRUTH = "123" * 20
PEOPLE = table(ann=TRUTH, bob=TRUTH, eve=TRUTH)


def doubts(corpus):
    return caveats(corpus, scoring_of(corpus), cmpa.compare(corpus))


@pytest.mark.parametrize(
    ("machines", "label_type", "code", "figure"),
    [
        (table(bot="012" * 20), "class", "machine_has_other_labels", "33%"),
        (table(bot="369" * 20), "rating", "machine_has_other_labels", "67%"),
        (table(bot=TRUTH[:40]), "class", "machine_skipped_items", "40 of the 60"),
        (table(bot=TRUTH).assign(item=range(60)), "class", "machine_has_other_ids", "'i0'"),
    ],
)
def test_a_doubtful_verdict_has_one_caveat(machines, label_type, code, figure):
    (caveat,) = doubts(cmpa.load(PEOPLE, machines=machines, label_type=label_type))
    assert (caveat.code, caveat.level) == (code, "warning")
    assert figure in caveat.text


@pytest.mark.parametrize(("bob", "kind"), [("2345" * 30, "rating"), ("1234" * 30, "class")])
def test_labels_that_behave_like_ratings_are_compared_as_such(tmp_path, bob, kind):
    same = dict.fromkeys(["ann", "eve", "bot"], "1234" * 30)
    table(bob=bob, **same).to_csv(file := tmp_path / "all.csv", index=False)
    assert cmpa.compare(corpus := cmpa.load(file, mark_machines=["bot"])).machines["passes"].all()
    assert corpus.kind.name == kind


def test_a_few_strays_need_no_caveat():
    corpus = cmpa.load(PEOPLE, machines=table(bot="x-" + TRUTH[2:]), label_type="class")
    assert doubts(corpus) == []


def test_the_command_says_it_beside_the_verdict(tmp_path, capsys):
    PEOPLE.to_csv(people := tmp_path / "people.csv", index=False)
    table(bot="abc" * 20).to_csv(bot := tmp_path / "bot.csv", index=False)
    with pytest.raises(SystemExit):
        main(["compare", str(people), "--machines", str(bot)])
    assert "100% of the labels of bot" in " ".join(capsys.readouterr().out.split())


def test_a_machine_that_is_also_among_the_people_does_not_meet_itself():
    people = {f"p{n}": noisy(TRUTH, 0.4, n, "123") for n in range(3)}
    bot = noisy(TRUTH, 0.8, 9, "123")
    twice, once, namesake = (
        cmpa.compare(cmpa.load(table(**people, **more), machines=table(bot=bot))).summary()
        for more in ({"bot": bot}, {}, {"bot": TRUTH})
    )
    assert twice == once
    assert namesake["machines"][0]["people"] == 4


def test_the_command_and_the_report_name_the_figures_as_the_dashboard_does(tmp_path, capsys):
    PEOPLE.to_csv(people := tmp_path / "people.csv", index=False)
    table(bot=TRUTH).to_csv(bot := tmp_path / "bot.csv", index=False)
    for command in (["compare"], ["report", "--out", str(tmp_path / "report.html")]):
        with pytest.raises(SystemExit):
            main([*command, str(people), "--machines", str(bot)])
    for said in (capsys.readouterr().out, (tmp_path / "report.html").read_text("utf-8")):
        assert "As good as a person" in said and "left out in turn" in said
        assert "Advantage" not in said
