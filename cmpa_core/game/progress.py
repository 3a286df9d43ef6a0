"""How far a campaign has got, for its admin."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pandas as pd

from cmpa_core.analysis.wording import counted, markable_words
from cmpa_core.game.campaign import FEWEST
from cmpa_core.game.keeping import Keeper
from cmpa_core.game.ledger import Ledger
from cmpa_core.game.stopping import Standing

_RECENT = timedelta(minutes=10)  # the pace is that of this period


@dataclass(frozen=True)
class Progress:
    """A campaign in numbers.

    Attributes:
        finished: The items that are no longer asked, of the `total`.
        split: The labels on which careful players split.
        unsure: Those that have had the most judgments, and are still not sure.
        saved: How many fewer judgments the finished ones took than the most allowed.
        seconds_left: At the recent pace; None if nobody is playing.
        players: `player`, `answers`, `rating`, `points` and `simulated`, the best first.
        flags: `player` and `reason`, for likely spammers on whom nobody has ruled.
        reports: `time`, `player`, `document`, `markable`, `text` and `comment`, the latest first.
    """

    total: int
    finished: int
    split: int
    unsure: int
    judgments: int
    saved: int
    seconds_left: float | None
    players: pd.DataFrame
    flags: pd.DataFrame
    reports: pd.DataFrame

    @property
    def share(self) -> float:
        return self.finished / (self.total or 1)

    @property
    def time_left(self) -> str:
        if self.finished == self.total:
            return "Done"
        if self.seconds_left is None:
            return "No pace yet"
        minutes = max(round(self.seconds_left / 60), 1)
        return counted(minutes, "minute") if minutes < 120 else counted(minutes // 60, "hour")


def progress_of(keeper: Keeper) -> Progress:
    """The campaign as it stands. It looks at a copy, so that no player waits for it."""
    keeper.catch_up()
    with keeper.lock:
        ledger = keeper.ledger
        wants, judged = {**ledger.wants}, [*ledger.votes]
        players = {name: [*it.answers.values()] for name, it in ledger.players.items()}
        reports = _reports(ledger)
    campaign, width = ledger.campaign, ledger.width
    open_items = {cell // width for cell in wants}
    endings: Counter[Standing] = Counter()
    saved, used = 0, []
    for cell in judged:
        standing = Standing.SURE if campaign.stop == "fixed" else ledger.standing(cell)
        votes = len(ledger.counted(cell))
        if cell in wants or cell in ledger.decided or cell // width in ledger.hidden:
            continue
        if standing == Standing.AWAITED and votes < campaign.most:
            open_items.add(cell // width)
            continue
        endings[standing] += 1
        used.append(min(votes, campaign.most) if campaign.stop == "sure" else votes)
        saved += max(campaign.most - len(ledger.votes[cell]), 0)
    usual = sum(used) / len(used) if used else (FEWEST + campaign.most) / 2
    needed = sum(
        max(want.total, usual - len(ledger.votes.get(cell, ()))) for cell, want in wants.items()
    )
    total = len(ledger.keys) - len(ledger.hidden)
    times = [it.time for answers in players.values() for it in answers]
    rows = [
        {
            "player": name,
            "answers": len(answers),
            "rating": pd.Series([it.right for it in answers], dtype=float).mean(),
            "points": ledger.assessment.points.get(name, 0),
            "simulated": ledger.players[name].profile.get("simulated", False),
        }
        for name, answers in players.items()
        if answers
    ]
    table = pd.DataFrame(rows, columns=["player", "answers", "rating", "points", "simulated"])
    return Progress(
        total=total,
        finished=total - len(open_items),
        split=endings[Standing.SPLIT],
        unsure=endings[Standing.UNSURE],
        judgments=sum(len(ledger.votes[cell]) for cell in judged),
        saved=saved,
        seconds_left=_seconds_for(needed, times),
        players=table.sort_values("points", ascending=False, ignore_index=True),
        flags=pd.DataFrame(ledger.assessment.flagged.items(), columns=["player", "reason"]),
        reports=reports,
    )


def _seconds_for(judgments: float, times: list[str]) -> float | None:
    now = datetime.now(UTC)
    since = (now - _RECENT).isoformat()
    if len(recent := [each for each in times if each > since]) < 2:
        return None
    return judgments * (now - datetime.fromisoformat(min(recent))).total_seconds() / len(recent)


def _reports(ledger: Ledger) -> pd.DataFrame:
    rows = [(it.time, it.player, *it.subject, it.body["comment"]) for it in ledger.reports[::-1]]
    table = pd.DataFrame(rows, columns=["time", "player", "document", "markable", "comment"])
    items = ledger.corpus.find_items(table).tolist() if rows else []
    table.insert(4, "text", markable_words(ledger.corpus, items))
    return table.assign(time=pd.to_datetime(table["time"]))
