"""Five real Phrase Detectives documents, fetched from their publishers."""

from pathlib import Path

import platformdirs
import pooch

from cmpa_core.core.errors import InputError
from cmpa_core.core.progress import Progress, silent

SAMPLE_CREDIT = (
    "Five documents of the Phrase Detectives corpus (Poesio, Chamberlain, Paun, Yu, Uma and "
    "Kruschwitz 2019), judged by the game's players and experts. Published at "
    "github.com/juntaoy/dali-preprocessing-pipeline (Apache-2.0); texts from Project Gutenberg."
)
SAMPLE_URL = (
    "https://raw.githubusercontent.com/juntaoy/dali-preprocessing-pipeline/"
    "529f9dc6248f27b16dc8befa4e9a2efe1516eb39/Sample%20Output/Masxml/"
)
SAMPLE_DIGESTS = {
    "aesopa10cy-game.xml": "4eaf3e7d059c9ee4fb9f0b79bf6121385f9958373fc6fb64245176915d335ade",
    "grimm10av-game.xml": "5ab63c3294136576998f0ef808cd3e97ccfbdd56d75ade1da8cbf0e3ce284d89",
    "grimm10aw-game.xml": "422054f86f24f3bf5faa8100f7b6a879d107a9492de6a7766c52194a5e4f8a23",
    "grimm10bv-game.xml": "c0b668143bd653ffd0f3a11a9f7183aea1fbc52d6d69c93748e9579a608127b1",
    "grimm10cg-game.xml": "012a64fef7f829bee8483778601cb1aa70229e1d678b8bef79d63262eb005e17",
}


def sample_folder() -> Path:
    """Where the sample is kept unless the user names a folder."""
    return platformdirs.user_data_path("community-mpa", appauthor=False) / "phrase-detectives"


def download_sample(folder: str | Path | None = None, *, progress: Progress = silent) -> Path:
    """Fetch the documents that `folder` lacks, check each one's SHA-256, and return the folder.

    Raises:
        InputError: If the folder cannot be written, or a document cannot be had as published.
    """
    target = sample_folder() if folder is None else Path(folder).expanduser().absolute()
    pooch.get_logger().setLevel("WARNING")
    try:
        target.mkdir(parents=True, exist_ok=True)
        missing = [name for name in SAMPLE_DIGESTS if not _is_present(target / name)]
    except OSError as error:
        cause = f"The sample cannot be kept here ({error.strerror})."
        raise InputError(cause, "Name another folder.", str(target)) from error
    for done, name in enumerate(missing):
        progress(f"Downloading {name}", done / len(missing))
        _download(name, target)
    progress("Downloaded", 1.0)
    return target


def _is_present(path: Path) -> bool:
    """Whether the published file is here.

    One that differs is an error, since it may hold the user's edits.
    """
    if path.exists() and pooch.file_hash(str(path)) != SAMPLE_DIGESTS[path.name]:
        raise InputError(
            "This file differs from the published one, and has been left as it is.",
            "Move or delete it, then try again.",
            str(path),
        )
    return path.exists()


def _download(name: str, folder: Path) -> None:
    by_hand = (
        f"To get the sample by hand, save {', '.join(SAMPLE_DIGESTS)} in {folder}. "
        f"The address of each is {SAMPLE_URL} followed by its name."
    )
    try:
        pooch.retrieve(SAMPLE_URL + name, SAMPLE_DIGESTS[name], fname=name, path=folder)
    except OSError as error:
        raise InputError(f"{name} could not be downloaded: {_reason(error)}.", by_hand) from error
    except ValueError as error:
        cause = f"What arrived as {name} does not match its published checksum, and was discarded."
        raise InputError(cause, by_hand) from error


def _reason(error: OSError) -> str:
    """Why a download failed. The errors of the HTTP library are OSErrors without a `strerror`."""
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code} {response.reason}"
    if error.strerror:
        return f"it cannot be saved ({error.strerror})"
    return "this computer seems to be offline, or the connection broke"
