"""A campaign in which players mark spans."""

import pytest

from cmpa_core import InputError, Workspace
from cmpa_core.game.engine import Game
from cmpa_core.game.starting import Asking, start_campaign


def test_players_mark_spans_that_the_project_merges(tmp_path):
    (tmp_path / "items.csv").write_text("item,text\nt1,🎉 Zoë met Bob\n", encoding="utf-8")
    asking = Asking("PER,LOC", label_type="span")
    project = start_campaign(Workspace(tmp_path / "ws"), "names", [tmp_path / "items.csv"], asking)
    game = Game(project.folder, background=False)
    for name in ("ann", "bob"):
        task = game.next(name)
        assert task["control"]["type"] == "spans"
        with pytest.raises(InputError, match="outside its text"):
            game.answer(name, task["task"], label=[{"start": 2, "end": 50, "label": "PER"}])
        game.answer(name, task["task"], label=[{"start": 2, "end": 6, "label": "per"}])
    game.refit()
    assert project.fit().labels["label"].tolist() == ['[[2, 5, "PER"]]']
