"""Everything to show for one item, from the places that the user allows."""

from dataclasses import dataclass, field
from pathlib import Path

from cmpa_core.analysis.wording import clipped
from cmpa_core.corpus import Corpus
from cmpa_core.media.content import Sound, picture_address, read_sound
from cmpa_core.media.folder import NotShown, file_for_id, find_file
from cmpa_core.media.names import Named, named_by, parse_name


@dataclass(frozen=True)
class Places:
    """Where media may come from, and whether the viewer may change that."""

    folder: Path | None = None
    web: bool = False
    adjustable: bool = True


@dataclass
class ItemMedia:
    """An item's media, the rest of its `text`, and `notes` on what cannot be shown.

    Pictures and sounds are keyed by the name of what was found. A picture is an address, and so is
    a sound on the web: the browser fetches it, and this package never does.
    """

    text: str
    pictures: dict[str, str] = field(default_factory=dict)
    sounds: dict[str, Sound | str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def media_of(corpus: Corpus, item: int, places: Places, pixels: int) -> ItemMedia | None:
    """The item's media, with pictures of at most `pixels` a side. None if it names none."""
    names, text = named_by(corpus, item)
    if not names and places.folder and not corpus.has_text:
        file = file_for_id(places.folder, corpus.markables["markable"].iloc[item])
        names = [named] if file and (named := parse_name(file)) else []
    if not names:
        return None
    media = ItemMedia(text)
    for named in names:
        try:
            _add(media, named, places, pixels)
        except NotShown as reason:
            media.notes.append(f"{clipped(named.written, 200)}: {reason}")
    return media


def _add(media: ItemMedia, named: Named, places: Places, pixels: int) -> None:
    try:
        if not places.folder:
            advice = " Give its folder on the Data page." * places.adjustable
            raise NotShown(f"The file is not shown.{advice}")
        file = find_file(places.folder, named.path)
    except NotShown:
        if not named.on_web:
            raise
        if not places.web:
            advice = " You can switch that on, on the Data page." * places.adjustable
            raise NotShown(f"Nothing is loaded from the web.{advice}") from None
        (media.pictures if named.kind == "picture" else media.sounds)[named.written] = named.written
        return
    name = file.relative_to(places.folder).as_posix()
    if named.kind == "picture":
        media.pictures[name] = picture_address(file, pixels)
        return
    media.sounds[name] = sound = read_sound(file)
    if sound.cut:
        media.notes.append(f"{name}: It is long, so only its beginning plays.")
