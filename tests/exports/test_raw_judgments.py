import pytest

from cmpa_core import InputError, Settings, export, fit, simulate
from cmpa_core.cli import main
from cmpa_core.exports.formats import formats_of

JUDGMENTS = {
    "long": ("labels.csv", b"task,worker,label\n1,a,cat\n"),
    "with confidences": ("labels.csv", b"markable,annotator,label,confidence\n1,a,cat,1\n"),
    "own headers": ("labels.csv", "bild;wer;urteil\r\n1;a;ja\r\n".encode("utf-16")),
    "wide": ("labels.csv", b"item,ann,bob\n1,cat,dog\n"),
    "json": ("labels.jsonl", b'{"task": 1, "who": "a", "said": "cat"}\n'),
    "another name": ("verdicts.csv", b"item,rater,answer\n1,a,cat\n"),
}


@pytest.fixture(scope="module")
def fitted():
    return fit(simulate(markables=40, annotators=6).corpus, Settings(model="mpa"))


@pytest.mark.parametrize("kind", JUDGMENTS)
def test_judgments_are_never_overwritten(kind, fitted, tmp_path):
    name, content = JUDGMENTS[kind]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="looks like judgments"):
        export(fitted, tmp_path)
    assert (tmp_path / name).read_bytes() == content


def test_earlier_results_are_overwritten_and_fit_spares_judgments(fitted, tmp_path):
    def run_fit():
        with pytest.raises(SystemExit) as exit:
            main(["fit", str(tmp_path / "in.csv"), "--out", str(out)])
        return exit.value.code

    out, long = tmp_path / "out", JUDGMENTS["long"][1] + b"1,b,cat\n2,a,dog\n2,b,dog\n"
    (tmp_path / "in.csv").write_bytes(long)
    formats = [each.name for each in formats_of(fitted.corpus) if not each.obstacle(fitted)]
    for _ in range(2):
        export(fitted, out, formats)
        assert run_fit() == 0
    (out / "labels.csv").write_bytes(long)
    assert run_fit() == 2
