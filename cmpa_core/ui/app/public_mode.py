"""Public mode: whether the dashboard may have unknown visitors, and the limits that then apply."""

import logging
from contextlib import AbstractContextManager, nullcontext
from ipaddress import ip_address

import streamlit as st
from streamlit import config

from cmpa_core import Corpus, InputError, Workspace, load
from cmpa_core.core import limits
from cmpa_core.core.progress import Progress
from cmpa_core.corpus.pseudonyms import pseudonymised
from cmpa_core.launch import Launch

OWN = "opened"  # the session's key for a corpus that no other session has


def is_public() -> bool:
    """True under `--demo`, and without sign-in on any address but loopback, or on every one."""
    if Launch.from_environment().team:
        return False
    address = st.get_option("server.address") or ""
    try:
        local = address == "localhost" or ip_address(address).is_loopback
    except ValueError:
        local = False
    return Launch.from_environment().demo or not local


def has_own_corpus() -> bool:
    return OWN in st.session_state


def size_limits() -> AbstractContextManager[None]:
    """The limits on reading and fitting that hold for this session."""
    return limits.for_a_visitor() if is_public() and has_own_corpus() else nullcontext()


def upload_limits() -> AbstractContextManager[None]:
    """The limits on looking at files that this session has dropped."""
    return limits.for_a_visitor() if is_public() else nullcontext()


def guard_server() -> None:
    """In public mode, limit upload sizes and hide tracebacks, however the server was started."""
    if not is_public():
        return
    if st.get_option("client.showErrorDetails") != "none":
        config.set_option("client.showErrorDetails", "none")
    if st.get_option("server.maxUploadSize") > limits.VISITOR_MEGABYTES:
        config.set_option("server.maxUploadSize", limits.VISITOR_MEGABYTES)


def public_corpus(launch: Launch, progress: Progress) -> Corpus:
    """The launch's inputs, or else its project without the decisions."""

    def tell(_: str, done: float) -> None:  # a stage may name a file, and a file a person
        progress("Reading the corpus", done)

    try:
        if launch.project and not launch.inputs:
            corpus = Workspace(launch.workspace).open(launch.project).corpus(tell)
        else:
            corpus = load(*launch.inputs, **launch.reading, progress=tell)
    except InputError as error:  # the message may contain paths and ids
        logging.getLogger(__name__).error("The corpus to show cannot be read: %s", error)
        raise InputError("The corpus cannot be read.", "The server's log says why.") from None
    return pseudonymised(corpus)
