"""Which corpus this browser session has open, and where its verdicts go."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import streamlit as st

from cmpa_core import Analysis, Corpus, InputError, Settings, fit, load
from cmpa_core.core import limits
from cmpa_core.core.progress import Progress
from cmpa_core.corpus.doubts import MergePreview
from cmpa_core.corpus.pseudonyms import pseudonymised
from cmpa_core.demo import load_classification_demo, load_demo
from cmpa_core.launch import Launch
from cmpa_core.project import Journal, Project, Workspace
from cmpa_core.project.adopting import ConfirmReplacement
from cmpa_core.project.audits import recalibrated
from cmpa_core.project.community_names import named
from cmpa_core.project.switches import Lessons, lessons_of, ruled_settings, with_learned_controls
from cmpa_core.ui.app import signed_in
from cmpa_core.ui.app.cache import cached
from cmpa_core.ui.app.public_mode import OWN, is_public, public_corpus, size_limits
from cmpa_core.widgets.text import literal


class Demo(NamedTuple):
    """A built-in corpus: its task in a word, what it holds, and the file for decisions on it."""

    task: str
    about: str
    load: Callable[[], Corpus]
    journal_file: str


DEMO = "Demo: simulated crowd"  # no project's name has a colon
DEMOS = {
    DEMO: Demo("anaphora", "six short pieces of fiction", load_demo, ".demo.sqlite"),
    "Demo: simulated classes": Demo(
        "classification",
        "made-up messages to a grocer, in four classes",
        load_classification_demo,
        ".demo-classification.sqlite",
    ),
}
OUTCOME = "outcome of managing"  # the key of a message for the next run
_WANTED = "project to open"
_LAST_FILE = ".last-project"


@dataclass(frozen=True)
class Opened:
    """A corpus under the name that the sidebar shows. Without a project, nothing is stored.

    `lessons` are the verdicts that its fits learn from. `question` names the one that it has been
    narrowed to, of several.
    """

    name: str
    corpus: Corpus
    journal: Journal = field(default_factory=Journal.in_memory)
    project: Project | None = None
    simulated: bool = False
    lessons: Lessons = ()
    question: str = ""

    def fit(self, settings: Settings) -> Analysis:
        """The fit, shared with every session that has the same corpus and settings."""
        usual, settings = settings == Settings(), ruled_settings(settings, self.journal)
        if self.question:
            return self.try_fit(settings)
        if self.project is None:
            return self._as_kept(self.try_fit(settings))
        shared = usual and signed_in.on_a_server() and self.lessons == lessons_of(self.journal)
        if shared and (last := signed_in.last_fit(self.project)):
            return self._as_kept(last)
        key = ("fit", self.project.folder, self.project.stamp, settings, self.lessons)
        fitting = partial(self.project.fit, settings, _lessons=self.lessons)
        return self._as_kept(cached(key, fitting))

    def only(self, fitted: Analysis) -> Self:
        """The same for one of its questions, whose fit this is. Further fits are of that alone."""
        name = fitted.corpus.question_name
        project = self.project and self.project.only(name)
        journal = self.journal.only(name)
        return replace(self, corpus=fitted.corpus, journal=journal, project=project, question=name)

    def _as_kept(self, analysis: Analysis) -> Analysis:
        """With the journal's names for the communities, and its audit's confidences."""
        return named(recalibrated(analysis, self.journal.audits), self.journal)

    def followed(self) -> Self:
        """The same under the project's present name, which may have changed since it was drawn.

        Raises:
            InputError: If the project has been deleted, or the person has lost their role.
        """
        if self.project is None:
            return self
        projects = Workspace(self.project.folder.parent, self.journal.database.person)
        if self.project.folder.exists():
            if projects.person:
                projects.folder_of(self.project.name, "curator")
            return self
        project = projects.open(projects.now_called(self.name))
        project = project.only(self.question) if self.question else project
        return replace(self, name=project.name, journal=project.journal, project=project)

    def as_stored(self, shown: Analysis, settings: Settings) -> tuple[Self, Analysis]:
        """This corpus and its fit as they are stored now. It needs no browser session.

        `shown` is the fit that the page has, and serves again if its inputs are the same.
        """
        if self.question:
            return self, fit(self.corpus, ruled_settings(settings, self.journal))
        corpus = self.project.corpus() if self.project else self.corpus
        now = replace(self, corpus=corpus, lessons=lessons_of(self.journal))
        settings = ruled_settings(settings, self.journal)
        if corpus is self.corpus and (now.lessons, settings) == (self.lessons, shown.settings):
            return now, self._as_kept(shown)
        if self.project:
            return now, self.project.fit(settings)
        return now, self._as_kept(fit(with_learned_controls(corpus, now.lessons), settings))

    def try_fit(self, settings: Settings) -> Analysis:
        """Fit without storing anything in the project."""
        corpus = with_learned_controls(self.corpus, self.lessons)
        key = ("fit", corpus.digest, settings)
        with size_limits():
            return cached(key, lambda progress: fit(corpus, settings, progress=progress))


def workspace() -> Workspace:
    if is_public():
        raise InputError("A public dashboard has no projects.", "Run cmpa on your own machine.")
    if signed_in.on_a_server():
        return signed_in.workspace()
    return Workspace(Launch.from_environment().workspace)


def open_project(name: str) -> None:
    """Show this project, or one of `DEMOS`, from the next run on."""
    st.session_state.pop(OWN, None)
    st.session_state[_WANTED] = name


def take_in(
    *inputs: Any,
    name: str | None,
    progress: Progress,
    confirm: ConfirmReplacement,
    **reading: Any,
) -> None:
    """Show these inputs from the next run on: as a project, or for a visitor in this session."""
    if not is_public():
        project = workspace().adopt(
            *inputs,
            name=name,
            confirm=confirm,
            confirm_adding=_refuse_unseen,
            always_confirm=True,
            notify=lambda finding: st.session_state.update({OUTCOME: str(finding)}),
            progress=progress,
            **reading,
        )
        open_project(project.name)
        return
    with limits.for_a_visitor():
        corpus = load(*inputs, progress=progress, **reading)
    st.session_state[OWN] = Opened("Your upload", pseudonymised(corpus))


def _refuse_unseen(preview: MergePreview) -> bool:
    cause = "These files would be added to the project that knows them."
    remedy = (
        "Nothing was added. Open it and add them as a newer export, or give a new project name."
    )
    raise InputError(" ".join([cause, *preview.doubts]), remedy)


def choose() -> str:
    """The project's name, from a selectbox that keeps it in the URL."""
    if OWN in st.session_state:
        return str(st.session_state[OWN].name)
    if _shows_launched_corpus():
        return DEMO
    if _WANTED in st.session_state:
        st.session_state["project"] = st.session_state.pop(_WANTED)
    if is_public():
        return st.selectbox("Corpus", list(DEMOS), key="project", bind="query-params")
    names = [*DEMOS, *sorted(listing.name for listing in workspace().projects())]
    launched = _opens_first(names)
    asked = st.session_state.get("project") or st.query_params.get("project") or launched or DEMO
    if asked not in names:
        names += _follow(asked, names)
    if launched and launched not in DEMOS:
        launched = workspace().now_called(launched)
    first = names.index(launched) if launched in names else 0
    chosen = st.selectbox("Project", names, first, key="project", bind="query-params")
    if st.session_state.get(_LAST_FILE) != chosen and not signed_in.on_a_server():
        st.session_state[_LAST_FILE] = chosen
        with suppress(OSError):  # a workspace that cannot be written can still be looked at
            (workspace().folder / _LAST_FILE).write_text(chosen, "utf-8")
    return chosen


def _opens_first(names: list[str]) -> str | None:
    if signed_in.on_a_server():
        own = next((name for name in names if name not in DEMOS), None)
        return st.session_state.setdefault("first project", own)
    return Launch.from_environment().project or _last_project(workspace().folder, names)


@st.cache_resource(show_spinner=False)
def _last_project(folder: Path, _names: list[str]) -> str | None:
    """What was open when the last server stopped, if it is still there.

    It is read once, since a URL without a project must mean the same one while the server runs.
    """
    with suppress(OSError, ValueError):
        name = (folder / _LAST_FILE).read_text("utf-8")
        return name if name in _names else None
    return None


def _follow(name: str, names: list[str]) -> list[str]:
    """Select the project that had this name. Returns its name if it is deleted.

    A deleted project stays selected, so that nobody goes on working in another without noticing.
    """
    with suppress(InputError):  # a URL may hold any name
        later = workspace().now_called(name)
        if later in names:
            st.toast(f"{literal(name)} is called {literal(later)} now.", duration="long")
            st.session_state["project"] = later
            return []
        if is_deleted(later):
            st.session_state["project"] = later
            return [later]
    st.warning(f"There is no project {literal(name[:80])}.", icon=":material/folder_off:")
    return []


def is_deleted(name: str) -> bool:
    """Whether a project of this name can be restored, and no other has taken the name."""
    if is_public() or any(each.name == name for each in workspace().projects()):
        return False
    return any(each.name == name for each in workspace().deleted())


def opened(name: str) -> Opened:
    """Open the corpus that `choose` returned."""
    if OWN in st.session_state:
        own: Opened = st.session_state[OWN]
        return own
    if name in DEMOS:
        if name not in st.session_state:
            st.session_state[name] = (
                _open_public_corpus() if _shows_launched_corpus() else _demo(name)
            )
        demo: Opened = st.session_state[name]
        return demo
    if signed_in.on_a_server():
        theirs = signed_in.project(name)
        return Opened(name, theirs.corpus(), theirs.journal, theirs)
    folder = workspace().folder
    if not (folder / name).exists():
        workspace().open(name)  # raises the reason, which the cached project does not know
    project = cached(("project", folder, name), lambda _: Workspace(folder).open(name))
    corpus = cached(("corpus", project.folder, project.stamp), project.corpus)
    return Opened(name, corpus, project.journal, project)


def _shows_launched_corpus() -> bool:
    """Whether visitors see a corpus that the host named, in place of the demos."""
    launch = Launch.from_environment()
    return is_public() and bool(launch.inputs or launch.project)


def _open_public_corpus() -> Opened:
    """Open the public corpus. Every visitor gets the same corpus, with a private journal."""
    launch = Launch.from_environment()
    corpus = cached(("public_corpus", launch), partial(public_corpus, launch))
    return Opened("On show", corpus)


def _demo(name: str) -> Opened:
    demo = DEMOS[name]
    if is_public():
        corpus = cached(("public demo", name), lambda _: pseudonymised(demo.load()))
        return Opened(name, corpus, simulated=True)
    corpus = cached(("demo", name), lambda _: demo.load())
    if signed_in.on_a_server():
        return Opened(name, corpus, simulated=True)
    return Opened(name, corpus, _demo_journal(demo.journal_file), simulated=True)


def _demo_journal(file: str) -> Journal:
    """The demo's journal: in the workspace if that can be written, since the demo must open even
    where it cannot."""
    folder = workspace().folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return Journal(folder / file)
    except (OSError, InputError):
        st.toast("The workspace cannot be written, so decisions on the demo end with this tab.")
        return Journal.in_memory()
