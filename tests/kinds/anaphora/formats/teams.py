"""A short story as several people might have marked it."""

from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention, conll2012

FOX = "The fox met Zoë . It bowed to her . They ran"
HEN = "A hen slept . She snored"
CAREFUL = [[(0, 1), (5, 5)], [(3, 3), (8, 8)], [(10, 10)]]
HASTY = [[(0, 1), (8, 8)], [(3, 3)], [(5, 5)]]
SLEEPER = [[(0, 1), (4, 4)]]
CAREFUL_LABELS = {"m1_2": "DN", "m4": "DN", "m6": "DO(m1_2)", "m9": "DO(m4)", "m11": "DN"}
HASTY_LABELS = {"m1_2": "DN", "m4": "DN", "m6": "DN", "m9": "DO(m1_2)"}


def marked(chains, text=FOX, name="fox", **more):
    sentences = [sentence.split() for sentence in text.replace(" . ", " .\n").splitlines()]
    mentions = [Mention(*span, str(at)) for at, chain in enumerate(chains) for span in chain]
    return Document(name, sentences, mentions, **more)


def conll(chains, text=FOX, name="fox"):
    return conll2012.write([marked(chains, text, name)]).text


def folder_of(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def labels_of(table, **wanted):
    for name, value in wanted.items():
        table = table[table[name] == value]
    return dict(zip(table["markable"], table["label"], strict=True))
