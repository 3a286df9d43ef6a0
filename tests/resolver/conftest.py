"""These tests need the extra. They build a tiny random encoder, and download nothing."""

import random
from types import SimpleNamespace

import pytest
import torch
import transformers

from cmpa_core import resolver
from cmpa_core.cli import main
from cmpa_core.kinds.anaphora.formats.chainfiles import Document, Mention

PEOPLE = {"Ann": "she", "Eve": "she", "Bob": "he", "Tom": "he"}
THINGS = ("key", "lamp", "boat", "hat", "map", "drum")
OTHER_WORDS = "she he it saw found smiled rained was a the sailor ."


def story(number):
    """A made-up text with chains, singletons, expletives and predicatives."""
    rng = random.Random(number)
    sentences, mentions = [], []

    def say(words, *marked):
        at = sum(map(len, sentences))
        sentences.append(words.split())
        mentions.extend(Mention(at + a, at + b, entity, kind=kind) for a, b, entity, kind in marked)

    for at, thing in enumerate(rng.sample(THINGS, 4)):
        name = rng.choice(list(PEOPLE))
        say(f"{name} found a {thing} .", (0, 0, name, ""), (2, 3, thing, ""))
        if at % 2:
            say("it rained .", (0, 0, f"rain{at}", "NR"))
            say(f"{PEOPLE[name]} was a sailor .", (0, 0, name, ""), (2, 3, f"job{at}", "PR"))
        else:
            say(f"{PEOPLE[name]} saw the {thing} .", (0, 0, name, ""), (2, 3, thing, ""))
    return Document(f"story{number}", sentences, mentions)


def build_encoder(folder, seed):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *OTHER_WORDS.split(), *THINGS, "##s"]
    words += [name.lower() for name in PEOPLE]
    vocabulary = {word: number for number, word in enumerate(words)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    torch.manual_seed(seed)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=36,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        torch.set_num_threads(1)
        yield


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return build_encoder(tmp_path_factory.mktemp("encoder"), seed=0)


@pytest.fixture(scope="session")
def other_encoder(tmp_path_factory):
    return build_encoder(tmp_path_factory.mktemp("other"), seed=1)


@pytest.fixture(scope="session")
def stories():
    return [story(number) for number in range(6)]


@pytest.fixture(scope="session")
def model(tmp_path_factory, encoder, stories):
    """Trained on the first three stories."""
    folder = tmp_path_factory.mktemp("model")
    resolver.train(*stories[:3], out=folder, encoder=encoder)
    return folder


@pytest.fixture
def cmpa(capsys, monkeypatch, tmp_path, stories):
    """Runs the command in a folder that holds stories.conllua."""
    monkeypatch.chdir(tmp_path)
    resolver.write(stories, "stories.conllua")

    def run(line, *more):
        with pytest.raises(SystemExit) as exit:
            main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=exit.value.code, out=out, err=err)

    return run
