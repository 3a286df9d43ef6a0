"""What the keys of nested JSON suggest. A path is the keys down to a value, joined by dots."""

import re
from functools import lru_cache

from cmpa_core.readers.headers import header_key, role_of

_ANSWER = {"label", "annotation", "answer", "response", "rating", "judgment", "judgement", "value"}
_MORE_PEOPLE = {"username", "judge", "judgeid", "reviewer", "reviewerid", "participantid"}
_CACHED = 4096  # the same few keys come back in every entry


def last_key(path: str) -> str:
    """The innermost key of a path."""
    return path.rpartition(".")[2]


@lru_cache(_CACHED)
def names_a_person(path: str) -> bool:
    """Whether the value is an annotator, as under `worker_id` or `annotator.name`."""
    outer, _, key = path.rpartition(".")
    if outer and header_key(key) in ("id", "name", "email"):
        key = last_key(outer)
    return role_of(key) == "annotator" or header_key(key) in _MORE_PEOPLE


@lru_cache(_CACHED)
def names_people(path: str) -> bool:
    """Whether the value is several annotators, as under `raters` or `worker_ids`."""
    key = header_key(last_key(path))
    return key.endswith("s") and names_a_person(key[:-1])


@lru_cache(_CACHED)
def names_an_answer(path: str) -> bool:
    """Whether the innermost key is a word for one answer or several, such as `labels`."""
    key = header_key(last_key(path)).removesuffix("s")
    return key in _ANSWER or role_of(key) == "label"


@lru_cache(_CACHED)
def names_answers(path: str) -> bool:
    """Whether the innermost key ends in a plural for answers or people, as `mood_labels` does.

    Soft labels are shares of classes, and nobody's answers.
    """
    words = re.split(r"[\W_]+", last_key(path).casefold())
    word = words[-1]
    return (
        word.endswith("s") and "soft" not in words and (word[:-1] in _ANSWER or names_people(word))
    )


@lru_cache(_CACHED)
def names_an_id(path: str) -> bool:
    """Whether the value may be an item's id, as under `item`, `uid` or `post_id`."""
    if names_a_person(path) or role_of(path) == "document":
        return False
    return role_of(path) == "markable" or bool(
        re.search(r"(?i:(^|[_ ])(u?u?id|idx))$|[a-z]I[dD]$", path)
    )


def question_name(path: str) -> str:
    """A path without the keys that every file has: `responses.mood.value` is `mood`."""
    keys = [key for key in path.split(".") if key]
    telling = [key for key in keys if not names_an_answer(key) and not names_people(key)]
    singular = [key for key in keys if key != "value" and not names_answers(key)]
    return ".".join(telling or singular[:1] or keys[-1:])
