"""A frozen pretrained encoder, which gives each token a vector, and the cache of its output."""

import hashlib
import json
from contextlib import suppress
from itertools import chain
from os.path import expanduser
from pathlib import Path

import numpy as np
import platformdirs
import torch
import transformers
from numpy.typing import NDArray

from cmpa_core.core.errors import InputError
from cmpa_core.project import atomic

Vectors = NDArray[np.float16]

_WINDOW = 256  # word pieces read at once; attention costs the square of this
_MARGIN_SHARE = 8  # an eighth of a window on each side is only context for the rest
_PIECES_PER_TOKEN = 8  # a longer token is a web address or the like
_CACHE_VERSION = 1  # raise it when the same encoder and tokens give other vectors


def cache_folder() -> Path:
    """Where the vectors of training documents are kept. It may be deleted between runs."""
    return platformdirs.user_cache_path("community-mpa", appauthor=False) / "encoded"


class Encoder:
    """A model such as BERT, by its name on the Hugging Face hub or by its folder.

    Attributes:
        name: The name, or the folder's full path.
        width: The length of a token's vector: a middle layer's output, then the last layer's.
        fingerprint: A hash of the weights.
        device: A CUDA GPU if there is one, or else the processor.
    """

    def __init__(self, name: str | Path) -> None:
        folder = Path(expanduser(name))  # noqa: PTH111 (pathlib's raises on a name like ~bert)
        if not folder.is_dir() and (folder.is_absolute() or str(name).startswith((".", "~"))):
            raise InputError(
                "The encoder cannot be loaded: there is no such folder.",
                "Give --encoder the folder where it is now.",
                str(name),
            )
        self.name = str(folder.resolve() if folder.is_dir() else name)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._model = transformers.AutoModel.from_pretrained(
                self.name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.name, trust_remote_code=False
            )
        except Exception as error:  # the hub, safetensors and tokenizers share no class of error
            reason = str(error).strip().partition("\n")[0][:200]
            raise InputError(
                f"The encoder cannot be loaded ({reason})",
                "Give --encoder a model's name on the Hugging Face hub, which needs a connection "
                "the first time, or a folder with its tokenizer and safetensors weights.",
                str(name),
            ) from error
        config, tokenizer = self._model.config, self._tokenizer
        if config.is_encoder_decoder or None in (tokenizer.cls_token_id, tokenizer.sep_token_id):
            raise InputError("It is not an encoder like BERT.", "Choose another.", str(name))
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError("The encoder has no vocabulary.", "Add its tokenizer.", str(name))
        self.width = 2 * int(config.hidden_size)
        self.fingerprint = _fingerprint(self._model)
        # Two places go to the opening and closing marks, and RoBERTa reserves two more.
        self._window = min(_WINDOW, getattr(config, "max_position_embeddings", _WINDOW) - 4)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._model.eval().to(self.device)

    def encode(self, tokens: list[str], *, keep: bool = False) -> Vectors:
        """A row for each token, from the cache if it is there. `keep` puts it there."""
        key = json.dumps([_CACHE_VERSION, self.fingerprint, tokens])
        path = cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()}.npy"
        with suppress(OSError, ValueError, EOFError):
            cached: Vectors = np.load(path, allow_pickle=False)
            return cached
        vectors = self._encode(tokens)
        if keep:
            with suppress(OSError):  # without a cache, the next run is only slower
                path.parent.mkdir(parents=True, exist_ok=True)
                with atomic.writing(path, durable=False) as file:
                    np.save(file, vectors)
        return vectors

    def _encode(self, tokens: list[str]) -> Vectors:
        """The mean over each token's word pieces, read in overlapping windows."""
        if not tokens:
            return np.zeros((0, self.width), np.float16)
        pieces = self._pieces(tokens)
        counts = np.array([len(each) for each in pieces])
        ids, owner = list(chain.from_iterable(pieces)), np.repeat(np.arange(len(tokens)), counts)
        vectors = np.zeros((len(tokens), self.width), np.float16)
        margin = self._window // _MARGIN_SHARE
        step = self._window - 2 * margin
        for start in range(0, len(ids), step):
            stop, left = min(start + step, len(ids)), max(start - margin, 0)
            states = self._read(ids[left : stop + margin])[start - left : stop - left]
            owners = owner[start:stop]
            present, firsts = np.unique(owners, return_index=True)
            vectors[present] += np.add.reduceat(states, firsts) / counts[present, None]
        return vectors

    def _pieces(self, tokens: list[str]) -> list[list[int]]:
        words = list(dict.fromkeys(tokens))
        spaced = [" " + word.encode(errors="replace").decode() for word in words]
        split = self._tokenizer(spaced, add_special_tokens=False)["input_ids"]
        unknown = [self._tokenizer.unk_token_id or 0]
        of = {
            word: each[:_PIECES_PER_TOKEN] or unknown
            for word, each in zip(words, split, strict=True)
        }
        return [of[token] for token in tokens]

    def _read(self, ids: list[int]) -> NDArray[np.float32]:
        """Middle layers hold more of the syntax, and the last more of the meaning."""
        marked = [self._tokenizer.cls_token_id, *ids, self._tokenizer.sep_token_id]
        with torch.inference_mode():
            window = torch.tensor([marked], device=self.device)
            layers = self._model(window, output_hidden_states=True).hidden_states
            both = torch.cat([layers[len(layers) // 2], layers[-1]], dim=-1)
        return np.asarray(both[0, 1:-1].cpu())


def _fingerprint(model: torch.nn.Module) -> str:
    """Names and order may change with the library, and a pooler may be drawn afresh each time."""
    digests = sorted(
        hashlib.sha256(weights.detach().contiguous().numpy()).digest()
        for name, weights in model.named_parameters()
        if "pooler" not in name
    )
    return hashlib.sha256(b"".join(digests)).hexdigest()
