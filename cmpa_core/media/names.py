"""Which pictures and sounds an item names, in its id, its text or its input columns."""

import re
from typing import Literal, NamedTuple
from urllib.parse import unquote

from cmpa_core.core.memo import once
from cmpa_core.corpus import Corpus

Kind = Literal["picture", "sound"]

PICTURES = ("jpg", "jpeg", "png", "gif", "webp", "bmp", "tif", "tiff", "avif", "svg")
SOUNDS = ("wav", "mp3", "ogg", "oga", "opus", "flac", "m4a")
MOST_FOR_AN_ITEM = 4
_SUFFIX = rf"(?i)\.({'|'.join(PICTURES + SOUNDS)})"
_WEB = re.compile(r"(?i)https?://\S+")
_FIELD = re.compile(r"[^:]{1,80}: ")  # several inputs make one text, each after its name
_LONGEST = 4000  # signed addresses are long
_SAMPLE = 1000


class Named(NamedTuple):
    """A name as it was `written`, the `path` within it, and whether it is a web address."""

    written: str
    path: str
    kind: Kind
    on_web: bool = False


def parse_name(written: str) -> Named | None:
    """The picture or sound that a whole cell names, if it does."""
    if len(written := written.strip()) > _LONGEST or not written.isprintable():
        return None
    path, on_web = written, bool(_WEB.fullmatch(written))
    if "/local-files/?d=" in written:  # Label Studio's local storage
        path = unquote(written.partition("?d=")[2])
    elif on_web:
        path = unquote(re.split("[?#]", written)[0])
    if not (suffix := re.search(f"{_SUFFIX}$", path)):
        return None
    return Named(written, path, "picture" if suffix[1].lower() in PICTURES else "sound", on_web)


def named_by(corpus: Corpus, item: int) -> tuple[list[Named], str]:
    """What an item names, and the rest of its text."""
    row = corpus.markables.iloc[item]
    if row["start"] >= 0:
        return [], row["text"]
    found, rest = [], []
    for line in row["text"].splitlines():
        field = _FIELD.match(line)
        named = parse_name(line[field.end() :] if field else line)
        found.append(named)
        if not named or " " in named.written:  # it may be a sentence that ends in a file's name
            rest.append(line)
    if item in corpus.inputs.index:
        cells = map(str, corpus.inputs.loc[item])
        found += [parse_name(cell) for cell in cells if not _FIELD.match(cell)]
    names = list(
        dict.fromkeys(filter(None, found if any(found) else [parse_name(row["markable"])]))
    )
    if len(names) > MOST_FOR_AN_ITEM:
        return names[:MOST_FOR_AN_ITEM], row["text"]
    return names, "\n".join(rest)


@once
def names_media(corpus: Corpus) -> bool:
    """Whether items seem to name pictures or sounds, going by an even sample of them."""
    step = len(corpus.markables) // _SAMPLE + 1
    tables = (corpus.markables[["markable", "text"]][::step], corpus.inputs[::step])
    return any(
        cells.str.contains(_SUFFIX.replace(r"\.(", r"\.(?:") + r"(?:$|[\n?#])").any()
        for table in tables
        for _, cells in table.items()
    )
