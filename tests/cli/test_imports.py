"""A command or a script pays only for the libraries that it uses."""

import subprocess
import sys

import cmpa_core
from cmpa_core import version

UNUSED_BY_A_FIT = {
    *("streamlit", "plotly", "jinja2", "lxml", "bs4", "openpyxl", "pooch", "rich"),
    *("filelock", "platformdirs", "sqlite3", "pyarrow.parquet", "scipy.stats", "scipy.optimize"),
    *("cmpa_core.project", "cmpa_core.evaluation", "cmpa_core.simulation"),
}


def imported_by(script, *arguments):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    command = [sys.executable, "-c", f"{report}; {script}", *map(str, arguments)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(printed.splitlines()[-1].split())


def test_fitting_a_csv_imports_nothing_for_other_formats_or_commands(tmp_path):
    rows = [f"{item},{name},{item % 2}" for item in range(12) for name in ("Zoë", "Al", "Bo")]
    source = tmp_path / "crowd.csv"
    source.write_text("\n".join(["task,worker,label", *rows]), encoding="utf-8-sig")
    script = "from cmpa_core.cli import main; main()"
    modules = imported_by(script, "fit", source, "--out", tmp_path / "results")
    assert (tmp_path / "results" / "labels.csv").exists()
    assert "pandas" in modules
    assert not modules & UNUSED_BY_A_FIT


def test_a_public_name_is_imported_on_first_use():
    modules = imported_by("from cmpa_core import Settings")
    assert "cmpa_core.core.settings" in modules
    assert "numpy" not in modules


def test_every_public_name_is_its_function_or_class():
    assert {"fit", "load", "Workspace"} <= set(cmpa_core.__all__) <= set(dir(cmpa_core))
    assert cmpa_core.__version__ == version.__version__
    for name in set(cmpa_core.__all__) - {"__version__"}:
        assert getattr(cmpa_core, name).__name__.removeprefix("cmpa_core.") == name
