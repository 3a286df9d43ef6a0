"""Each command, flag and page that the manual shows exists."""

import re
from functools import cache
from unittest.mock import Mock

import pytest

import cmpa_core
from docs.tools.steps import run
from tests.manual.reading import MANUAL, PAGES, ROOT, blocks, rows, spans

_FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


@cache
def help_of(*words):
    return run(" ".join(["cmpa", *words, "--help"]), dashboard=Mock())


def subcommands(*words):
    return re.findall(r"(?m)^  ([a-z-]+)", help_of(*words).partition("\nCommands:")[2])


def flags(*words):
    """The flags that the help lists, and not those that its sentences mention."""
    listed = re.findall(r"(?m)^  (-\S.*?)(?:  |$)", help_of(*words))
    return set(_FLAG.findall(" ".join(listed)))


def every_flag(*words):
    return flags(*words).union(*(every_flag(*words, each) for each in subcommands(*words)))


def command_lines(text):
    lines = [*spans(text), *re.findall(r"(?m)^    (\S.*)", text)]
    lines += "".join(blocks(text, "sh")).splitlines()
    commands = (part.strip() for line in lines for part in re.split(r"&&| #| \| ", line))
    return [command for command in commands if command.startswith("cmpa ")]


def unknown_in(line):
    """The words of a command line that the command would not know."""
    known, words = [], line.split()[1:]
    while words and words[0] in subcommands(*known):
        known.append(words.pop(0))
    if known and subcommands(*known) and words and re.fullmatch(r"[a-z]+", words[0]):
        return [words[0]]
    allowed = flags(*known) if known else flags() | flags("dashboard")
    return [flag for flag in _FLAG.findall(line) if flag not in allowed]


def test_every_command_line():
    lines = command_lines(MANUAL)
    assert len(lines) > 60
    assert {line: unknown for line in lines if (unknown := unknown_in(line))} == {}


def test_the_list_of_commands_is_whole():
    """Any other first word would be taken for an input, so a command line cannot show this."""
    table = rows(PAGES["docs/reference/command.md"], "Command")
    shown = set(re.findall(r"`cmpa ([a-z]+)", " ".join(row[0] for row in table)))
    assert shown | {"dashboard"} == set(subcommands())


def test_the_commands_that_manage_projects():
    table = rows(PAGES["docs/reference/projects.md"], "`cmpa projects`")
    lines = [f"cmpa projects {span}" for row in table for span in spans(row[0])]
    assert len(lines) > 5
    assert [line for line in lines if unknown_in(line)] == []


def test_every_flag_that_stands_alone():
    of_cmpa = [text for name, text in PAGES.items() if not name.endswith("measurements.md")]
    alone = [span for span in spans("\n".join(of_cmpa)) if span.startswith("--")]
    shown = set(_FLAG.findall(" ".join(alone)))
    assert len(shown) > 40
    assert shown - every_flag() == set()


@pytest.mark.parametrize(
    ("stale", "unknown"),
    [
        ("Run `cmpa fit a.csv --budget 3`.", "--budget"),
        ("Run:\n\n    cmpa a.csv --open", "--open"),
        ("```sh\ncd a && cmpa projects purge a  # all\n```", "purge"),
        ("`cmpa resolver train a --out b --given-mentions`", "--given-mentions"),
    ],
)
def test_a_command_that_is_out_of_date_is_found(stale, unknown):
    assert list(map(unknown_in, command_lines(stale))) == [[unknown]]


def test_the_version_is_printed():
    assert run("cmpa --version", Mock()) == f"cmpa {cmpa_core.__version__}\n"


def test_the_pages_and_their_addresses():
    """Streamlit serves each page at the name of its file."""
    served = {page.stem for page in (ROOT / "pages").glob("*.py")}
    table = rows(PAGES["docs/reference/dashboard.md"], "Page")
    assert {name.lower() for row in table for name in row[0].split(", ")} == served
    addressed = re.findall(r"`/(\w+)\?", MANUAL) + re.findall(r"(?m)(?:<!-- |^)visit (\w+)", MANUAL)
    assert "annotators" in addressed
    assert set(addressed) <= served
