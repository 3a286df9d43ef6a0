"""Comparing links: two agree if they lead into the same chain."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from cmpa_core.analysis.encoding import Encoding
from cmpa_core.analysis.estimate import Estimate
from cmpa_core.core.settings import Settings
from cmpa_core.corpus import Corpus
from cmpa_core.kinds.anaphora.agreement import LinkAgreement
from cmpa_core.kinds.anaphora.chains import model_chains, pointers
from cmpa_core.kinds.anaphora.fit import encode_links
from cmpa_core.kinds.anaphora.labels import antecedents_of, link_label
from cmpa_core.kinds.anaphora.team_chains import match_gold
from cmpa_core.kinds.candidates.scores import CandidateScoring
from cmpa_core.model.arrays import Flags, Floats, Ints


class LinkScoring(CandidateScoring):
    """A `Scoring` for anaphora."""

    agreement = LinkAgreement

    def encode(self, corpus: Corpus, settings: Settings) -> Encoding:
        return encode_links(corpus, settings)

    def credit(self, corpus: Corpus, rows: pd.DataFrame) -> Floats:
        return match_gold(corpus, rows).astype(np.float64)

    def equivalents(self, estimate: Estimate, items: Ints) -> list[list[str]]:
        """Links to the earlier mentions of the chain that an item is linked into.

        A later mention may be in the chain only through this very link, so it proves nothing.
        """
        chains, names = model_chains(estimate), estimate.corpus.markables["markable"].to_numpy()
        linked = set(chains.links["item"])
        earlier: Iterable[Iterable[int]] = (
            np.flatnonzero(chains.chain[:item] == chains.chain[item]) if item in linked else []
            for item in items
        )
        return [[link_label([names[mention]]) for mention in each] for each in earlier]

    def how_right(self, corpus: Corpus) -> str:
        return ", counting a link to any earlier mention of the same chain"

    def meanings(self, rows: pd.DataFrame, crowd: Callable[[], Estimate]) -> pd.Index:
        """A link is spelled by the chain of the crowd that it leads into."""
        estimate, spelled = crowd(), np.array(rows["label"], dtype=object)
        if len(links := pointers(estimate.corpus, rows)):
            antecedent = links["antecedent"].to_numpy()
            chain = np.where(antecedent >= 0, model_chains(estimate).chain[antecedent], -1)
            names = links["name"].where(
                chain < 0, " " + pd.Series(chain, links.index).astype("str")
            )
            split = links["split"].to_numpy()
            spelled[links["row"][~split]] = "DO(" + names[~split] + ")"
            for row, several in names[split].groupby(links["row"][split]):
                spelled[int(str(row))] = f"DO({','.join(sorted(set(several)))})"
        return pd.Index(pd.array(spelled, dtype="str"))

    def fillable(self, corpus: Corpus, rows: pd.DataFrame) -> Flags:
        """Texts fix which markables there are."""
        return (rows["item"] >= 0).to_numpy() | (not corpus.has_text)

    def usable(self, estimate: Estimate, rows: pd.DataFrame) -> Flags:
        """A link to a markable that is in no text is not."""
        links = rows.assign(markable=rows["label"].map(antecedents_of)).explode("markable").dropna()
        lost = links.index[(estimate.corpus.find_items(links) < 0) & estimate.corpus.has_text]
        return ~rows.index.isin(lost)

    def trust_groups(self, corpus: Corpus, labels: pd.Index) -> pd.Index:
        return corpus.kind.classes_of(labels)


SCORING = LinkScoring
