import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

import cmpa_core as cmpa
from cmpa_core.analysis.machines.replacement import comparison_finding
from cmpa_core.cli import main
from tests.analysis.machines.crowds import noisy, table


@pytest.mark.parametrize("name", ["mtbench", "cebab_aspects", "cebab_stars"])
def test_the_command_gives_the_published_figures(shared_data, capsys, name):
    folder = shared_data / "machines"
    expected = pd.read_csv(folder / "expected.csv").query("dataset == @name").set_index("machine")
    kind = "class" if expected["score"].iloc[0] == "accuracy" else "rating"
    files = [str(folder / name / "people.json"), "--machines", str(folder / name / "machines.json")]
    epsilon = str(expected["epsilon"].iloc[0])
    with pytest.raises(SystemExit):
        main(["compare", *files, "--epsilon", epsilon, "--label-type", kind, "--json"])
    found = pd.DataFrame(json.loads(capsys.readouterr().out)["machines"]).set_index("machine")
    figures, found = ["winning_rate", "advantage"], found.loc[expected.index]
    pd.testing.assert_frame_equal(found[figures].round(2), expected[figures])
    assert found["passes"].tolist() == (expected["winning_rate"] >= 0.5).tolist()


@pytest.mark.parametrize("kind", ["class", "rating"])
def test_each_person_is_tested_as_the_definition_says(kind):
    truth = [*"12345"] * 12
    people = {f"p{n}": noisy(truth, 0.5, n, "12345-") for n in range(4)}
    bot = noisy(truth, 0.4, 9, "12347-")
    corpus = cmpa.load(table(**people), machines=table(bot=bot), label_type=kind)

    def score(label, others):
        gaps = np.array(others, int) - int(label)
        return np.mean(gaps == 0) if kind == "class" else -np.sqrt(np.mean(gaps**2))

    found = cmpa.compare(corpus, 0.15).people.set_index("annotator")
    for name, own in people.items():
        leads = []
        for item, label in enumerate(own):
            others = [it[item] for who, it in people.items() if who != name and it[item] != "-"]
            if others and "-" not in (label, bot[item]):
                leads.append(np.sign(score(label, others) - score(bot[item], others)))
        assert found.loc[name, "machine_wins"] == pytest.approx(np.mean(np.array(leads) <= 0))
        expected = ttest_1samp(leads, 0.15, alternative="less").pvalue
        assert found.loc[name, "p_value"] == pytest.approx(expected)


@pytest.mark.parametrize(("epsilon", "passes"), [(0.1, True), (0, False)])
def test_a_tie_on_every_item_passes_only_with_an_allowance(epsilon, passes):
    same = dict.fromkeys(["ann", "bob", "eve", "bot"], "AB" * 15)
    found = cmpa.compare(cmpa.load(table(**same), mark_machines="bot"), epsilon)
    assert found.machines["passes"].tolist() == [passes]


@pytest.mark.parametrize(
    ("lengths", "people", "answers"), [((40, 40, 26), 1, 4), ((40, 40), 1, 30), ((40,), 3, 90)]
)
def test_too_few_gives_no_verdict_and_says_what_is_lacking(lengths, people, answers):
    crowd = {f"p{n}": ("AB" * 20)[:length] for n, length in enumerate(lengths)}
    found = cmpa.compare(cmpa.load(table(**crowd), machines=table(bot="AB" * 20)))
    row = json.loads(json.dumps(found.summary(), allow_nan=False))["machines"][0]
    assert (row["passes"], row["winning_rate"], row["people_needed"]) == (None, None, people)
    assert row["items_needed"] == answers
    assert comparison_finding(found, "item").code == "too_few_to_test_machine"


def test_a_link_into_the_right_chain_agrees():
    links = ["DN", *(f"DO(i{n})" for n in range(39))]
    to_the_first, apart = ["DN", *["DO(i0)"] * 39], ["DN"] * 40
    people = table(ann=links, bob=links, eve=links)
    corpus = cmpa.load(people, machines=table(first=to_the_first, apart=apart))
    assert cmpa.compare(corpus).machines["advantage"].tolist() == pytest.approx([1, 1 / 40])
    assert cmpa.fit(corpus).machines["agreement"].tolist() == [1 / 40, 1]


def test_bad_requests_are_explained():
    people = table(ann="AB", bob="AB")
    with pytest.raises(cmpa.InputError, match="no machine"):
        cmpa.compare(cmpa.load(people))
    with pytest.raises(cmpa.InputError, match="from 0 to 1"):
        cmpa.compare(cmpa.load(people, mark_machines="bob"), float("nan"))
