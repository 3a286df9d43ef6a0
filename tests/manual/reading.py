"""Finds the code, names and tables in the manual's Markdown."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_NOT_ABOUT_THE_INTERFACE = {"CHANGELOG.md", "architecture.md", "derivation.md"}

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if path.name not in _NOT_ABOUT_THE_INTERFACE
}
MANUAL = "\n\n".join(PAGES.values())


def blocks(text, language):
    """The fenced blocks in this language."""
    return re.findall(rf"(?ms)^```{re.escape(language)}\n(.*?)^```", text)


def spans(text):
    """What stands between backticks, outside the fenced blocks."""
    prose = re.sub(r"(?ms)^```.*?^```", "", text)
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose)]


def rows(text, *heading):
    """The rows, as lists of cells, of each table whose heading starts with these cells."""
    found = []
    for table in re.findall(r"(?m)(?:^\|.*\n?)+", text):
        first, _rule, *body = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        )
        if tuple(first[: len(heading)]) == heading:
            found += body
    return found


def section(text, title):
    """The text under a heading, up to the next heading."""
    return re.search(rf"(?ms)^#+ {re.escape(title)}\n(.*?)(?=^#+ |\Z)", text)[1]


def listed(text):
    """The plain names in a list. What follows a colon or stands in brackets only explains one."""
    text = re.sub(r"\s\([^()]*\)", "", text)
    names = spans(re.sub(r":\s.*", "", text, flags=re.DOTALL))
    return [name for name in names if re.fullmatch(r"[a-z]\w*", name)]
