"""Small campaigns, played in this process by simulated players."""

import random

import pytest

from cmpa_core import Workspace
from cmpa_core.game.engine import Game
from cmpa_core.game.starting import Asking, start_campaign

CLASSES = ["cat", "dog", "owl"]


def truth(item):
    return CLASSES[int(item[1:]) % 3]


def table(items):
    return "item,text\n" + "".join(f"i{n},animal number {n}\n" for n in range(items))


@pytest.fixture
def start(tmp_path):
    def started(items=6, asking=None, known=0, **rules):
        (tmp_path / "items.csv").write_text(table(items))
        rows = "".join(f"i{n},{truth(f'i{n}')}\n" for n in range(known))
        (tmp_path / "known.csv").write_text(f"item,label\n{rows}")
        project = start_campaign(
            Workspace(tmp_path / "projects"),
            "pets",
            [tmp_path / "items.csv"],
            asking or Asking(",".join(CLASSES)),
            tmp_path / "known.csv" if known else None,
            **rules,
        )
        return Game(project.folder, background=False)

    return started


def skilled(accuracy, seed):
    chance = random.Random(seed)

    def answer(task):
        right = chance.random() < accuracy
        if task["mode"] == "validation":
            return {"agree": (task["label"] == truth(task["item"])) == right}
        wrong = [each for each in CLASSES if each != truth(task["item"])]
        return {"label": truth(task["item"]) if right else chance.choice(wrong)}

    return answer


def play_out(game, players, refit=True):
    """Take turns until nobody gets a task, even after a refit. Returns each player and task."""
    played = []
    while True:
        before, turn = len(played), -1
        while turn < len(played):
            turn = len(played)
            for name, answer in players.items():
                if task := game.next(name):
                    game.answer(name, task["task"], **answer(task))
                    played.append((name, task))
            turn += turn == len(played)
        if len(played) == before or not refit:
            return played
        game.refit()
