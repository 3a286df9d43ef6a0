"""A document as one machine labelled it, to set beside the crowd's."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from cmpa_core.analysis.wording import counted
from cmpa_core.kinds.anaphora.chains import build_chains
from cmpa_core.kinds.anaphora.documents import ReviewedDocument


def machines_of(document: ReviewedDocument) -> list[str]:
    """The machines that give chains for a document."""
    if not document.corpus.kind.has_chains:
        return []
    rows = document.corpus.machines
    return list(rows["machine"][rows["item"].isin(document.markables.index)].unique())


@dataclass(frozen=True, eq=False)
class MachineDocument:
    """One machine's chains over the markables of the `crowd`'s document."""

    crowd: ReviewedDocument
    machine: str

    @cached_property
    def markables(self) -> pd.DataFrame:
        """By item: `hidden`, `class`, `chain`, and `chain_size` (0 outside the chains)."""
        table, rows = self.crowd.markables[["hidden"]], self.crowd.corpus.machines
        own = rows[(rows["machine"] == self.machine) & rows["item"].isin(table.index)]
        labels = own[["item", "label"]].drop_duplicates("item").sort_values("item")
        chain = pd.Series(build_chains(self.crowd.corpus, labels).chain[table.index], table.index)
        return table.join(labels.set_index("item")["label"].str[:2].rename("class")).assign(
            chain=chain, chain_size=chain.groupby(chain).transform("size").where(chain >= 0, 0)
        )

    @cached_property
    def counterparts(self) -> dict[int, int]:
        """For the crowd's chains, the machine's chain of several mentions that is most like each.

        The pairs that share most mentions are taken first, and no chain is in two pairs.
        """
        own, theirs = self.markables, self.crowd.markables
        both = pd.DataFrame({"crowd": theirs["chain"], "machine": own["chain"]})
        shared = both[(own["chain_size"] > 1) & (theirs["chain_size"] > 1)].value_counts(sort=False)
        pairs: dict[int, int] = {}
        for crowd, machine in shared.sort_values(ascending=False, kind="stable").index.tolist():
            if crowd not in pairs and machine not in pairs.values():
                pairs[crowd] = machine
        return pairs

    def finding(self) -> str:
        own = self.markables
        chains = counted(own["chain"][own["chain_size"] > 1].nunique(), "chain")
        return f"The machine has {chains}, coloured to match the crowd's."
