"""`cmpa resolver`: train a coreference resolver on chains, and run it on new documents."""

from pathlib import Path
from typing import Annotated

import typer

from cmpa_core.cli import inputs, terminal
from cmpa_core.cli.groups import with_groups
from cmpa_core.cli.options import Fitting, Place, Reading
from cmpa_core.core.errors import InputError
from cmpa_core.resolver import Epoch, api, files, manifest
from cmpa_core.resolver.documents import Input

_INTERRUPTED = 130

resolver = typer.Typer(
    help="Train a coreference resolver, or run one. Needs community-mpa[resolver].",
    no_args_is_help=True,
)


@resolver.command()
@with_groups
def train(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INPUT",
            help="Chain files, folders or zips of them, or judgments, which give silver chains.",
        ),
    ] = None,
    *,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder for the model.")],
    start_from: Annotated[
        Path | None, typer.Option("--from", metavar="MODEL", help="A model to train further.")
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=f"On the Hugging Face hub, or a folder. Default: {api.DEFAULT_ENCODER}.",
        ),
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, help="Seeds the weights and the documents' order.")
    ] = 0,
    epochs: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most passes over the documents.")
    ] = api.DEFAULT_EPOCHS,
    place: Place,
) -> None:
    """Train a resolver, keeping the best model so far in MODEL."""
    api.check_installed()
    manifest.check_destination(out)
    if start_from is not None:
        manifest.read(start_from)  # refused before the corpus is fitted
    found = files.read(paths or (), plain_text=False)
    given: list[Input] = [*found.documents]
    if found.judgments or place.project:
        given.append(inputs.open_curation(found.judgments, Reading(), Fitting(), place))
    kept: list[Epoch] = []
    try:
        with terminal.showing_progress() as progress:
            api.train(
                *given,
                out=out,
                start_from=start_from,
                encoder=encoder,
                seed=seed,
                epochs=epochs,
                progress=progress,
                saved=kept.append,
            )
    except KeyboardInterrupt:
        if kept:
            terminal.tell("Interrupted. The best model so far is kept.")
            _report(kept[-1], out)
        else:
            terminal.tell("Interrupted before the first epoch ended, so no model was written.")
        raise typer.Exit(_INTERRUPTED) from None
    _report(kept[-1], out)


@resolver.command()
@with_groups
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The folder that train wrote.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="INPUT", help="Plain text (.txt), chain files, or a corpus."),
    ] = None,
    *,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help=f"Ends in one of: {', '.join(files.ENDINGS)}.")
    ],
    given_mentions: Annotated[
        bool, typer.Option("--given-mentions", help="Link exactly the input's mentions.")
    ] = False,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model's encoder, if it has moved.")
    ] = None,
    place: Place,
) -> None:
    """Find the mentions and chains of documents."""
    api.check_installed()
    files.check_destination(out, map(inputs.expanded, paths or ()))
    given: list[Input] = [*(paths or ())]
    if place.project:
        if given:
            raise InputError("Both an INPUT and --project were given.", "Give one of them.")
        given.append(inputs.open_project(None, Reading(), place))
    with terminal.showing_progress() as progress:
        documents = api.predict(
            model, *given, given_mentions=given_mentions, encoder=encoder, progress=progress
        )
    terminal.caution(files.write(documents, out, every_mention=given_mentions), ())
    mentions = sum(len(each.mentions) for each in documents)
    entities = sum(len(each.entities()) for each in documents)
    terminal.report(
        f"Documents: {len(documents):,}, mentions: {mentions:,}, entities: {entities:,}"
    )
    terminal.report(f"Chains are in {out}")


def _report(epoch: Epoch, out: Path) -> None:
    terminal.report(f"Documents: {epoch.trained_on:,} trained on, {epoch.kept_aside:,} kept aside")
    terminal.report(
        f"CoNLL F1 on those {'kept aside' if epoch.kept_aside else 'trained on'}, "
        f"after epoch {epoch.number}: {100 * epoch.given_mentions:.1f} with mentions given, "
        f"{100 * epoch.found_mentions:.1f} without"
    )
    if not epoch.kept_aside:
        terminal.tell(
            "Warning: There were too few documents to keep any aside, "
            "so these scores say nothing of new texts."
        )
    terminal.report(f"The model is in {out}")
