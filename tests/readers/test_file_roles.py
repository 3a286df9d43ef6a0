import pytest

from cmpa_core import load
from cmpa_core.readers import Upload
from cmpa_core.readers.guessing.file_roles import roles_of

PETS = "item,worker,label\n1,a,cat\n1,b,cat\n2,a,dog\n"


@pytest.mark.parametrize(
    ("table", "role"),
    [
        (PETS, "judgments"),
        ("item,text,ann,bob\n1,Purrs,cat,cat\n2,Barks,dog,cat\n", "judgments"),
        ("item,ann,bob\n1,cat,cat\n2,dog,cat\n", "judgments"),
        ("id,label\n1,cat\n2,dog\n", "gold"),
        ("Photo,Expert\n1,cat\n2,dog\n", "gold"),
        ("item,text\n1,Purrs\n2,Barks\n", "texts"),
        ("Photo,Caption\n1,Purrs\n2,Barks\n", "texts"),
        ("worker,team\na,red\nb,blue\n", "annotators"),
        ("Who,Team,Age\na,red,30\nb,blue,40\n", "annotators"),
        ("item,model,label\n1,small,cat\n", "machines"),
    ],
)
def test_a_role_is_told_from_the_content(table, role):
    corpus = load(Upload("pets.csv", PETS.encode()))
    assert roles_of([Upload("file.csv", table.encode())], corpus) == [role]


def test_several_tables_of_labels_are_each_one_annotators():
    files = [Upload(f"{name}.csv", b"id,label\n1,cat\n") for name in ("ann", "bob")]
    assert roles_of(files) == ["judgments"] * 2
