"""The training loss on one stretch of a document.

Each candidate is ranked against the true clusters before it (teacher forcing), so no choice waits
for another and all are scored at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention
from cmpa_core.kinds.anaphora.formats.chainfiles.document import Span
from cmpa_core.model.arrays import Ints
from cmpa_core.resolver.clusters import OPEN_CLUSTERS, Clusters, Options, Text, joined
from cmpa_core.resolver.decoding import LEAST_LOG_ODDS, SPANS_PER_TOKEN, distinct
from cmpa_core.resolver.encoder import Vectors
from cmpa_core.resolver.network import FATES, NEW, NO_MENTION, NON_REFERRING, Network

_MAX_TOKENS = 4000  # the loss takes memory in the square of the mentions
_DECOYS_PER_MENTION = 0.2  # false candidates that are ranked too


@dataclass(frozen=True)
class Example:
    """A stretch of text with its encoder's vectors and true mentions."""

    text: Text
    vectors: Vectors
    mentions: dict[Span, Mention]


def examples(document: Document, vectors: Vectors) -> Iterator[Example]:
    """A document in even stretches, cut between sentences where they are short enough."""
    sentences = [
        sentence[at : at + _MAX_TOKENS]
        for sentence in document.sentences
        for at in range(0, len(sentence), _MAX_TOKENS)
    ]
    starts = np.cumsum([0, *map(len, sentences)])
    stretch = starts[:-1] * -(-starts[-1] // _MAX_TOKENS) // starts[-1]
    mentions = distinct(document)
    for number in np.unique(stretch):
        first, after = np.searchsorted(stretch, [number, number + 1])
        start, stop = int(starts[first]), int(starts[after])
        inside = {
            (each.start - start, each.end - start): each
            for each in mentions
            if start <= each.start and each.end < stop
        }
        if inside:
            yield Example(Text(Document("", sentences[first:after])), vectors[start:stop], inside)


def loss(network: Network, example: Example) -> Tensor:
    """Cross-entropy of finding the mentions and of their fates, for each true mention."""
    tokens = network.read(example.text, example.vectors)
    false, log_odds = _likeliest_false_spans(network, example, tokens)
    count = len(example.mentions)
    decoys = false[log_odds > LEAST_LOG_ODDS][: int(_DECOYS_PER_MENTION * count) + 1]
    ordered = sorted([*example.mentions, *map(tuple, decoys.tolist())], key=lambda s: (s[0], -s[1]))
    spans, truth = np.array(ordered), [example.mentions.get(span) for span in ordered]
    clusters = Clusters(example.text, spans)
    options, targets = _replay(clusters, truth)

    mentions = network.mentions(tokens, spans, clusters.traits)
    members = np.tril(clusters.first[:, None] == clusters.first)
    weights = network.tensor(members) * mentions.weights.T
    means = weights @ mentions.vectors / weights.sum(dim=1, keepdim=True)
    antecedents = network.as_antecedent(means, mentions.as_last)
    links = network.links(mentions, means, antecedents, options, clusters.features(options))
    table = links.new_full((len(spans), OPEN_CLUSTERS), -torch.inf)
    table[network.tensor(options.mention), network.tensor(options.rank)] = links
    scores = torch.cat([mentions.fates, table], dim=1)
    ranking = nn.functional.cross_entropy(scores, network.tensor(targets), reduction="sum")

    missed = nn.functional.softplus(-mentions.detection[network.tensor(targets != NO_MENTION)])
    invented = nn.functional.softplus(network.detection(tokens, false))
    return (ranking + missed.sum() + invented.sum()) / count


def _likeliest_false_spans(
    network: Network, example: Example, tokens: Tensor
) -> tuple[Ints, np.ndarray]:
    """The spans that are no mentions and score highest. The others would add almost no gradient."""
    spans, length = example.text.spans(), len(example.text.tokens)
    true = [start * length + end for start, end in example.mentions]
    spans = spans[~np.isin(spans[:, 0] * length + spans[:, 1], true)]
    with torch.no_grad():
        log_odds = network.detection(tokens, spans)
    top = log_odds.topk(min(len(spans), int(2 * SPANS_PER_TOKEN * length) + 1))
    return spans[top.indices.cpu().numpy()], top.values.cpu().numpy()


def _replay(clusters: Clusters, truth: list[Mention | None]) -> tuple[Options, Ints]:
    """Build the true clusters. Gives every option on the way, and each candidate's right fate."""
    options, targets = [], []
    latest: dict[str, int] = {}
    for at, mention in enumerate(truth):
        options.append(clusters.options(at))
        if mention is None or not mention.refers:
            targets.append(NON_REFERRING[mention.kind] if mention else NO_MENTION)
            continue
        last = latest.get(mention.entity)
        if last is not None and clusters.is_open(last):
            targets.append(FATES + int((options[-1].last == last).argmax()))
            clusters.add(at, last)
        else:
            targets.append(NEW)
            clusters.add(at, None)
        latest[mention.entity] = at
    return joined(options), np.array(targets)
