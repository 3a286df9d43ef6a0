"""A second export that differs from the first as real ones do. All the data is made up."""

import shutil

import pytest

from cmpa_core import InputError, Settings, Verdict

QUICK = Settings(model="majority")
SHEET = "text,a,b\nGreat,pos,pos\nAwful,neg,neg\nFine,pos,pos\n"
SORTED = "text,a,b\nAwful,neg,neg\nFine,pos,pos\nGreat,pos,pos\n"
TIMED = "item,annotator,label,time\n"
TURK = "HITId,AssignmentId,WorkerId,AssignmentStatus,Input.text,Answer.label\n"


@pytest.fixture
def write(tmp_path):
    def to_file(text, name="day2.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return to_file


@pytest.fixture
def start(workspace, write):
    return lambda text, **reading: workspace.create("p", write(text, "day1.csv"), **reading)


@pytest.fixture
def reread(workspace):
    """The corpus as an upgrade would build it from the stored rows, which must change nothing."""

    def without_cache(project):
        digest = project.corpus().digest
        shutil.rmtree(project.folder / "cache")
        corpus = workspace.open(project.name).corpus()
        assert corpus.digest == digest
        return corpus

    return without_cache


def decide(project, markable, label):
    project.journal.record(Verdict(document="", markable=markable, kind="choose", labels=[label]))


def decided_texts(project):
    curation = project.curation(QUICK)
    return curation.corpus.markables["text"][curation.decided["item"]].tolist()


@pytest.mark.parametrize(
    ("sheet", "new"),
    [
        ("text,a,b\nBoring,neg,neg\nLovely,pos,pos\nGood,pos,pos\n", ["Boring", "Lovely", "Good"]),
        (SORTED, []),
        (SORTED.replace("Fine", "Boring,neg,neg\nFine"), ["Boring"]),
        (SHEET + "Great,pos,neg\n", ["Great"]),
    ],
)
def test_rows_without_ids_are_known_by_their_text(sheet, new, start, write, reread):
    project = start(SHEET, layout="wide")
    decide(project, "1", "neg")
    assert project.update(write(sheet), settings=QUICK).new_judgments == 2 * len(new)
    assert reread(project).markables["text"].tolist() == ["Great", "Awful", "Fine", *new]
    assert decided_texts(project) == ["Great"]


def test_a_sheet_sorted_anew_cannot_replace_one_with_a_verdict(start, write, workspace):
    project = start(SHEET, layout="wide")
    decide(project, "1", "neg")
    with pytest.raises(InputError, match="row 1, on which there is a decision"):
        project.update(write(SORTED), replace=True)
    with pytest.raises(InputError, match="row 1, on which there is a decision"):
        workspace.adopt(write(SORTED, "day1.csv"), layout="wide")
    project.update(write(SHEET.replace("Fine,pos", "Dull,neg")), replace=True, settings=QUICK)
    assert decided_texts(project) == ["Great"]


def test_a_verdict_does_not_pass_to_the_row_that_follows_an_undone_one(start, write):
    project = start(SHEET, layout="wide")
    project.update(write("text,a,b\nBoring,neg,neg\nDull,neg,neg\n"), settings=QUICK)
    decide(project, "4", "pos")
    project.undo_import()
    with pytest.raises(InputError, match="row 4"):
        project.update(write("text,a,b\nLovely,pos,pos\nGood,pos,pos\n"), settings=QUICK)


def test_an_annotator_of_a_tiny_sheet_is_not_taken_for_its_ids(start, write):
    project = start(SHEET, layout="wide")
    assert project.update(write("text,a,b\nLovely,pos,pos\n"), settings=QUICK).new_judgments == 2
    assert project.corpus().markables["text"].tolist() == ["Great", "Awful", "Fine", "Lovely"]


@pytest.mark.parametrize(("layout", "header"), [("wide", "a,b\n"), ("mace", "")])
def test_rows_with_neither_ids_nor_texts_must_keep_their_places(layout, header, start, write):
    rows = ["x,x\n", "y,y\n", "x,y\n", "x,x\n", "y,y\n"]
    project = start(header + "".join(rows), layout=layout)
    decide(project, "1", "y")
    for replace in (False, True):
        with pytest.raises(InputError, match=r"lines alone|no ids"):
            project.update(write(header + "".join(sorted(rows))), replace=replace)
    longer = write(header + "".join(rows * 2))
    assert project.update(longer, settings=QUICK).new_judgments == 10


@pytest.mark.parametrize("rest", ["h1,a1,W1,Approved,t,cat\nh2,a4,W1,Approved,u,dog\n", ""])
def test_work_that_was_rejected_since_stops_voting(rest, start, write, reread):
    dogs = "h1,a2,W2,Submitted,t,dog\nh1,a3,W3,Submitted,t,dog\n"
    project = start(f"{TURK}h1,a1,W1,Approved,t,cat\n{dogs}h2,a4,W1,Approved,u,dog\n")
    day2 = write(TURK + rest + dogs.replace("Submitted", "Rejected"))
    report = project.update(day2, settings=QUICK).summary()
    changed = [(row["markable"], row["was"], row["label"]) for row in report["changed_labels"]]
    assert changed == [("h1", "dog", "cat")] and report["new_judgments"] == -2
    assert "Earlier judgments that are now rejected: 2." in report["notes"]
    assert reread(project).receipt.kept == 2


def test_rejecting_a_second_try_leaves_the_first(start, write):
    header = "item,annotator,label,time,status\n"
    project = start(header + "1,a,x,2026-03-01 09:01:13,approved\n", columns={"status": "status"})
    day2 = header + "1,a,x,2026-03-02 09:01:13,rejected\n1,b,x,2026-03-02 09:01:13,approved\n"
    assert project.update(write(day2), settings=QUICK).new_judgments == 1


@pytest.mark.parametrize("with_first", [False, True])
@pytest.mark.parametrize(("first", "day"), [("3/26/2026", "04-01"), ("26/3/2026", "01-04")])
def test_an_unclear_date_is_read_like_the_earlier(first, day, with_first, start, write, reread):
    project = start(f"{TIMED}1,a,x,{first} 10:46:12\n")
    day2 = write(TIMED + "2,b,x,4/1/2026 10:00:00\n")
    project.update(*[day2.with_name("day1.csv")] * with_first, day2, settings=QUICK)
    project.update(write(TIMED + "3,b,y,4/1/2026 11:00:00\n"), settings=QUICK)
    assert reread(project).judgments["time"][1:].dt.strftime("%m-%d").tolist() == [day, day]


@pytest.mark.parametrize("first", ["2026-03-26", "3/3/2026"])
def test_an_unclear_date_is_refused_if_the_earlier_show_no_order(first, start, write):
    project = start(f"{TIMED}1,a,x,{first} 10:46:12\n")
    with pytest.raises(InputError, match="day or the month first"):
        project.update(write(TIMED + "2,b,y,4/1/2026 10:00:00\n"))


@pytest.mark.parametrize("cut", [3, 9], ids=["seconds", "time of day"])
@pytest.mark.parametrize("exact_first", [True, False])
def test_times_that_were_cut_short_are_the_same_judgments(cut, exact_first, start, write, reread):
    rows = ["1,a,x,2026-03-01 09:01:13", "1,b,x,2026-03-01 09:02:41"]
    exact, short = "\n".join(rows), "\n".join(row[:-cut] for row in rows)
    first, second = (exact, short) if exact_first else (short, exact)
    project = start(TIMED + first)
    assert project.update(write(TIMED + second), settings=QUICK).new_judgments == 0
    more = f"{TIMED}{second}\n1,a,x,2026-03-02"
    more += "" if exact_first and cut == 9 else " 09:01" if exact_first else " 09:01:05"
    assert project.update(write(more), settings=QUICK).new_judgments == 1
    assert reread(project).judgments["time"][0].second == 13


def test_an_answer_given_again_within_the_minute_still_counts(start, write):
    project = start(TIMED + "1,a,x,2026-03-01 09:01:13\n")
    day2 = write(TIMED + "1,a,x,2026-03-01 09:01:00\n2,a,y,2026-03-01 09:01:30\n")
    assert project.update(day2, settings=QUICK).new_judgments == 2


@pytest.mark.parametrize("replace", [False, True])
def test_a_class_that_is_spelled_anew_stays_one_class(replace, start, write):
    day1 = "item,annotator,label\n1,a,Yes\n1,b,Yes\n2,a,No\n2,b,No\n"
    project = start(day1)
    decide(project, "1", "No")
    more = "".join(f"{n},{who},{'yes' if n % 2 else 'no'}\n" for n in range(3, 7) for who in "ab")
    changes = project.update(write(day1 + more), replace=replace, settings=QUICK)
    assert changes.changed_labels.empty
    assert set(project.curation(QUICK).labels["label"]) == {"yes", "no"}
