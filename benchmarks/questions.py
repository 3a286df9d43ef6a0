"""Several questions: how often planted guessers are found, and what ten questions cost."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from cmpa_core import Corpus, fit, load
from cmpa_core.corpus import RawCorpus
from cmpa_core.corpus.follow_ups import meets
from cmpa_core.corpus.stacking import build_questions
from cmpa_core.exports.results import write_results

MOST_TIMES_ONE = 12
EVERY = "every question"
_COLUMNS = ["question", "markable", "annotator", "label"]


def planted(corpus: Corpus, person: str, on: str, random: np.random.Generator) -> Corpus:
    """The corpus with a person's answers to one question, or to every one, drawn evenly from its
    labels. If they guess on every one, they answer a follow-up wherever a guess leads to it."""
    rows = corpus.judgments[_COLUMNS].astype("str")
    own = dict(list(rows[rows["annotator"] == person].groupby("question")))
    for name, part in corpus.parts.items():
        if on not in (name, EVERY):
            continue
        if on == EVERY and (condition := part.condition):
            earlier = own[condition.question]
            asked = meets(condition, corpus.only(condition.question).kind, earlier["label"])
            own[name] = earlier[asked].assign(question=name)
        choices = part.kind.plain_readings(
            list(part.kind.classes_in(part.judgments["label"].cat.categories))
        )
        own[name] = own[name].assign(label=random.choice(choices, len(own[name])))
    rows = pd.concat([rows[rows["annotator"] != person], *own.values()], ignore_index=True)
    return build_questions(RawCorpus(rows), corpus.asked)


def outcome(row: "pd.Series[str]", on: str) -> dict[str, bool]:
    flagged, some = row["flag"] in ("spammer", "watch"), row["kind"] == "some_questions"
    named = flagged and (on == EVERY or row["flagged_on"] == on)
    return {
        "spammer": row["flag"] == "spammer",
        "some questions": some,
        "flagged": flagged,
        "on the right question": named,
    }


def real_trials(corpus: Corpus) -> Iterator[dict[str, object]]:
    """Each real annotator in turn is replaced by a guesser."""
    random, conditions = np.random.default_rng(0), [it.condition for it in corpus.questions]
    for on in (EVERY, *corpus.parts):
        for person in corpus.judgments["annotator"].cat.categories:
            changed = planted(corpus, person, on, random)
            people = fit(changed).annotators.set_index("annotator")
            yield {
                "guesses on": on,
                **outcome(people.loc[person], on),
                "others called spammers": (people["flag"].drop(person) == "spammer").sum(),
                "follow-ups found": [it.condition for it in changed.questions] == conditions,
            }


def simulated(questions: int, items: int, people: int, seed: int) -> pd.DataFrame:
    """Four classes, and five answers an item. People know 55% to 90% of the answers, but the first
    tenth know none, and the second tenth none of the first question's."""
    random = np.random.default_rng(seed)
    skill = np.tile(random.uniform(0.55, 0.9, people), (questions, 1))
    skill[:, : people // 10] = skill[0, : people // 5] = 0
    who = random.random((items, people)).argsort(axis=1)[:, :5]
    knows = random.random((questions, items, 5)) < skill[:, who]
    truth, guess = (
        random.integers(4, size=(questions, items, 1)),
        random.integers(4, size=knows.shape),
    )
    question, item, turn = np.indices(knows.shape).reshape(3, -1)
    numbers = question, item, who[item, turn], np.where(knows, truth, guess).ravel()
    named = zip(_COLUMNS, "qspc", numbers, strict=True)
    return pd.DataFrame({name: letter + pd.Series(it).astype("str") for name, letter, it in named})


def simulated_trials(seeds: int, people: int = 100) -> Iterator[dict[str, object]]:
    for each, seed in ((each, seed) for each in (12, 25, 60) for seed in range(seeds)):
        table = fit(load(simulated(4, each * people // 5, people, seed))).annotators
        for _, row in table.iterrows():
            on = {0: EVERY, 1: "q0"}.get(int(row["annotator"][1:]) * 10 // people, "none")
            yield {"guesses on": on, "items each": each, **outcome(row, on)}


def seconds(rows: pd.DataFrame, folder: Path) -> float:
    """Processor time from a file to the tables of `cmpa fit`."""
    rows.to_csv(file := folder / "answers.csv", index=False)
    start = process_time()
    write_results(fit(load(file)), folder / "results", 0.5, "normal")
    return process_time() - start


def main(
    convabuse: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    seeds: Annotated[int, typer.Option(min=1, help="Simulated crowds of each size.")] = 3,
) -> None:
    """Exits 1 if ten questions cost over twelve times one, or ConvAbuse has a spammer as it is."""
    corpus = load(convabuse)
    flags = fit(corpus).annotators["flag"]
    print(f"ConvAbuse as it is: {flags.value_counts().to_dict()}")
    print(f"\nCounts, of {len(flags)} trials each")
    print(pd.DataFrame(real_trials(corpus)).groupby("guesses on", sort=False).sum().to_string())
    print("\nSimulated, in per cent")
    shares = pd.DataFrame(simulated_trials(seeds)).groupby(["guesses on", "items each"]).mean()
    print((100 * shares).round(1).to_string())
    rows = simulated(10, 10_000, 200, 0)
    each = [own.drop(columns="question") for _, own in rows.groupby("question")]
    with TemporaryDirectory() as folder:
        _, ten, *alone = (seconds(it, Path(folder)) for it in (each[0], rows, *each))
    ratio = ten / np.mean(alone)
    print(f"\nTen questions take {ten:.1f} s of processor time, {ratio:.1f} times one")
    raise typer.Exit(int(ratio > MOST_TIMES_ONE or (flags == "spammer").any()))


if __name__ == "__main__":
    typer.run(main)
