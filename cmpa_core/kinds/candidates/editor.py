"""Choosing among an item's readings, by their numbers."""

from cmpa_core.plots.blocks import MOST_READINGS
from cmpa_core.widgets.editor import Editor, Offer


class CandidateEditor(Editor):
    def offers(self) -> list[Offer]:
        if self.readings is None:
            return super().offers()
        labels = self.proposed[:MOST_READINGS]
        right = "The model's label, reading 1, is right."
        offers = [Offer("Accept", "A", [label], right, primary=True) for label in labels[:1]]
        for number, label in enumerate(labels[1:], 2):
            offers.append(Offer("Choose", str(number), [label], self.about(label)))
        if len(labels) > 1:
            kept = labels[: max(2, (self.readings["probability"] > self.threshold).sum())]
            offers.append(Offer(f"Keep top {len(kept)}", "K", kept, "A genuine ambiguity."))
        return offers
