"""What a project does with a repeated, conflicting or meaningless decision."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from cmpa_core import ConflictError, Curation, InputError, Ruling, Settings, Verdict
from cmpa_core.project import Journal
from cmpa_core.review.rulings import LEAVE_OUT, for_fit


def choose(*labels, markable="m3", document="d", **more):
    kind = "choose" if len(labels) == 1 else "ambiguous"
    return Verdict(document=document, markable=markable, kind=kind, labels=labels, **more)


@pytest.fixture
def story(workspace, save):
    labels = {"m1": "DN", "m2": "DO(m1)", "m3": "DO(m1)", "m4": "DO(lost)"}
    rows = [("d", markable, who, label) for markable, label in labels.items() for who in "abc"]
    table = pd.DataFrame(rows, columns=["document", "markable", "annotator", "label"])
    return workspace.create("story", save(table))


@pytest.mark.parametrize("record", [choose("DN", note="why"), Ruling("a", "confirm", "why")])
def test_a_repeat_changes_nothing(story, record):
    journal = story.journal
    first = journal.record(record, replaces=None)
    revision = journal.revision
    assert journal.record(record, replaces=None) == journal.record(record) == first
    assert journal.revision == revision
    journal.undo(first)
    assert not journal.verdicts() and not journal.rulings()


@pytest.mark.parametrize(
    ("hers", "mine"),
    [
        (choose("DN", reviewer="first"), choose("NR")),
        (Ruling("a", "clear", reviewer="first"), Ruling("a", "confirm")),
    ],
)
def test_a_decision_that_was_not_seen_is_not_replaced(story, hers, mine):
    journal = story.journal
    entry = journal.record(hers)
    with pytest.raises(ConflictError, match="first has decided this") as conflict:
        journal.record(mine, replaces=None)
    assert (conflict.value.standing.id, journal.revision) == (entry, entry)
    assert journal.record(mine, replaces=entry) > entry
    with pytest.raises(ConflictError):
        journal.record(hers, replaces=entry)


def test_of_writers_who_all_saw_no_decision_one_succeeds(story):
    with ThreadPoolExecutor(4) as pool:
        verdicts = [choose("DN", reviewer=str(number)) for number in range(8)]
        writes = [pool.submit(story.journal.record, each, replaces=None) for each in verdicts]
    assert sum(isinstance(write.exception(), ConflictError) for write in writes) == 7
    assert len(story.journal.history()) == 1


@pytest.mark.parametrize(
    ("given", "stored"), [("do(m2)", "DO(m2)"), (" dn", "DN"), ("DO(m2 m1)", "DO(m1 m2)")]
)
def test_a_reading_is_stored_as_the_corpus_spells_it(story, given, stored):
    story.journal.record(choose(given))
    assert story.curation().labels.set_index("markable")["label"]["m3"] == stored


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ("DO(nowhere)", "links to 'nowhere'"),
        ("DO(m1 nowhere)", "links to 'nowhere'"),
        ("DO(m3)", "not another markable"),
        ("DO(lost)", "links to 'lost'"),
        ("zzz", "'zzz' is not a reading"),
    ],
)
def test_a_link_to_nothing_is_refused(story, label, cause):
    with pytest.raises(InputError, match=cause):
        story.journal.record(choose(label))
    assert story.journal.history() == ()


def test_the_crowds_own_link_can_be_accepted_wherever_it_leads(story):
    story.journal.record(choose("DO(lost)", markable="m4"))
    assert story.journal.verdicts()[0].labels == ("DO(lost)",)


def test_another_spelling_makes_no_new_class(project):
    project.journal.record(choose("CLASS-1", markable="m1", document=""))
    assert project.journal.verdicts()[0].labels == ("class-1",)


@pytest.mark.parametrize("checked", [True, False], ids=["new", "stored under the part's name"])
def test_a_ruling_on_a_part_of_someones_work_is_about_them(project, crowd, checked):
    person, settings = crowd["annotator"].mode()[0], Settings(max_workload=5)
    parts = {f"{person}#1", f"{person}#2"}
    assert parts <= set(project.fit(settings).annotators["annotator"])
    journal = project.journal if checked else Journal(project.folder / "project.sqlite")
    journal.record(Ruling(f"{person}#1", "confirm"))
    assert list(project.journal.rulings()) == [person]
    assert parts <= set(for_fit(project.journal.rulings(), project.fit(settings)))
    project.journal.remember(LEAVE_OUT, True)
    left = project.fit(settings).annotators["annotator"]
    assert person not in set(left.str.partition("#")[0])


def test_an_id_with_a_hash_sign_is_a_person_of_its_own(workspace, crowd, save):
    first, second = crowd["annotator"].unique()[:2]
    project = workspace.create("tags", save(crowd.replace({second: f"{first}#1"})))
    project.journal.record(Ruling(f"{first}#1", "confirm"))
    assert list(project.journal.rulings()) == [f"{first}#1"]


@pytest.mark.parametrize("name", ["labels", "decided", "orphans"])
def test_changing_a_table_of_a_curation_changes_only_a_copy(story, name):
    curation = Curation(story.fit(), [choose("DN"), choose("DN", markable="gone")])
    table = getattr(curation, name)
    before = table.copy()
    table.loc[0, "markable"] = "changed"
    table["extra"] = 1
    pd.testing.assert_frame_equal(getattr(curation, name), before)
