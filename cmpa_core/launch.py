"""Passing what to open from the command to the dashboard's process, through environment
variables."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

_VARIABLE = "CMPA_LAUNCH"


@dataclass(frozen=True)
class Launch:
    """What the dashboard starts with. No workspace means the default; no project, the demo.

    Attributes:
        demo: Whether strangers may be watching.
        inputs: What a demo shows in place of a project, read with the `reading` keywords of `load`.
        media: The folder of pictures and sounds, as an absolute path.
        team: Whether it runs behind the sign-in of `cmpa serve`.
    """

    workspace: Path | None = None
    project: str | None = None
    demo: bool = False
    inputs: tuple[Path, ...] = ()
    reading: dict[str, Any] = field(default_factory=dict, hash=False)
    media: str | None = None
    team: bool = False

    def to_environment(self) -> dict[str, str]:
        """The variables to give the dashboard's process. Paths become absolute."""
        return {_VARIABLE: json.dumps(vars(self), default=_absolute)}

    @classmethod
    def from_environment(cls) -> Self:
        """What this process was asked to open."""
        if not (encoded := os.environ.get(_VARIABLE)):
            return cls()
        fields = json.loads(encoded)
        workspace, inputs = fields.pop("workspace"), fields.pop("inputs")
        return cls(workspace and Path(workspace), inputs=tuple(map(Path, inputs)), **fields)


def _absolute(path: Path) -> str:
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 (pathlib's can raise)
