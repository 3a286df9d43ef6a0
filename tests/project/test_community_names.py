from dataclasses import replace
from itertools import count

import pytest

from cmpa_core import InputError, Settings, Workspace, fit
from cmpa_core.analysis.annotators import community_legend
from cmpa_core.cli import main
from cmpa_core.project import Journal
from cmpa_core.project.community_names import named, rename
from cmpa_core.review.identities import recognise


def badges(analysis):
    return community_legend(analysis)[["name", "hue"]].to_numpy().tolist()


@pytest.fixture(scope="module")
def years(real_corpus):
    """The real judgments in order of time."""
    columns = ["document", "markable", "annotator", "mode", "label", "agree", "time"]
    return real_corpus.judgments[columns].sort_values("time")


def test_the_worst_real_community_keeps_its_name_and_colour_as_the_crowd_grows(
    workspace, years, save
):
    cut = int(0.7 * len(years))
    project = workspace.create("pd", save(years[:cut]))
    *_, (_, hue) = before = badges(project.fit())
    project.rename_community(len(before), "  Clickers ")
    after = badges(project.update(save(years[cut:])).analysis)
    assert len(before) > 1
    assert (after[0], after[-1]) == (before[0], ["Clickers", hue])
    assert len({hue for _, hue in after}) == len(after)
    assert badges(Workspace(workspace.folder).open("pd").fit()) == after
    assert badges(project.fit(Settings(seed=1)))[-1] == ["Clickers", hue]
    assert badges(project.fit()) == after


def test_a_community_is_known_by_its_members_and_not_by_its_rank(real_analysis):
    known = recognise(real_analysis, [], count(1))
    shuffled = [replace(each, name=f"was {each.number}", description="") for each in known][::-1]
    again = recognise(real_analysis, shuffled, count(100))
    assert [(each.name, each.hue) for each in again] == [(f"was {e.number}", e.hue) for e in known]


@pytest.mark.parametrize("then", [{"name": "All annotators"}, {"name": "Guessing", "quality": 0.1}])
def test_a_name_that_has_become_untrue_is_dropped(then, real_analysis):
    best, *others = recognise(real_analysis, [], count(1))
    assert recognise(real_analysis, [replace(best, **then), *others], count(100))[0] == best


def test_a_community_that_was_left_out_comes_back_under_its_name(real_analysis):
    journal, worst = Journal.in_memory(), len(badges(real_analysis))
    rename(real_analysis, journal, {worst: "Clickers"})
    expected = badges(named(real_analysis, journal))
    members = real_analysis.annotators.query("community == @worst")["annotator"]
    without = named(fit(real_analysis.corpus, exclude=tuple(members)), journal)
    assert expected[-1][1] not in [hue for _, hue in badges(without)]
    assert badges(named(real_analysis, journal)) == expected


def test_a_name_changes_no_number_and_can_be_taken_back(real_analysis):
    journal = Journal.in_memory()
    assert named(real_analysis, journal) is real_analysis
    rename(real_analysis, journal, {1: "Stars"})
    revision, renamed = journal.revision, named(real_analysis, journal)
    assert renamed.communities["name"][0] == "Stars"
    assert renamed.candidates.equals(real_analysis.candidates)
    assert named(real_analysis, journal) is renamed and journal.revision == revision
    assert badges(named(renamed, Journal.in_memory())) == badges(real_analysis)
    rename(renamed, journal, {1: ""})
    assert badges(named(renamed, journal)) == badges(real_analysis)


def test_names_are_short_and_distinct_and_may_be_swapped(real_analysis):
    journal, (first, second, *_) = Journal.in_memory(), real_analysis.estimate.membership.names
    for names, cause in [
        ({1: "x" * 41}, "too long"),
        ({1: second.upper()}, "Two"),
        ({0: "a"}, "no"),
    ]:
        with pytest.raises(InputError, match=cause):
            rename(real_analysis, journal, names)
    rename(real_analysis, journal, {1: second, 2: first})
    assert [name for name, _ in badges(named(real_analysis, journal))[:2]] == [second, first]


@pytest.mark.parametrize("by_path", [False, True])
def test_the_report_has_the_name_as_text(by_path, workspace, shared_data, tmp_path):
    source = shared_data / "phrase-detectives"
    project = workspace.create("pd", source)
    project.rename_community(
        int(community_legend(project.fit())["judgments"].argmax()) + 1, "<i>Stars</i>"
    )
    place = [str(source)] if by_path else ["--project=pd"]
    with pytest.raises(SystemExit, match="0"):
        main(["report", *place, f"--workspace={workspace.folder}", f"--out={tmp_path}/r.html"])
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "“&lt;i&gt;Stars&lt;/i&gt;”" in report
    assert "<i>Stars" not in report and "Top annotators" not in report


def test_a_name_that_someone_else_has_just_given_is_not_overwritten(project):
    analysis = project.fit()
    seen = {1: badges(analysis)[0][0]}
    project.rename_community(1, "Theirs")
    rename(analysis, project.journal, {1: "Theirs"}, seen)
    with pytest.raises(InputError, match="to 'Theirs' in the meantime"):
        rename(analysis, project.journal, {1: "Mine"}, seen)
    assert badges(project.fit())[0][0] == "Theirs"
