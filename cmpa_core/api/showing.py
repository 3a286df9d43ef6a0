"""What each kind of label shows."""

from cmpa_core.kinds import part
from cmpa_core.plots.places import Blocks


def blocks_for(kind: str) -> type[Blocks]:
    """The blocks of the kind with this name. One without a `blocks.py` is shown as classes are."""
    found: type[Blocks] = part(kind, "blocks").BLOCKS
    return found
