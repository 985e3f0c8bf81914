"""The tokenizer and the text encoder of `faces`, which turn a prompt into the traits that it asks for."""

import random

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor, nn
from torch.nn import functional

from .captions import UNKNOWN, caption
from .faces import VALUES
from .traits import TRAITS

LENGTH = 48
"""The most words and punctuation marks in a prompt."""

_PADDING = "[PAD]"


class Encoder(nn.Module):
    """Scores each value of each trait at each word, from the words around it, and keeps the best scores."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 24)
        self.layers = nn.Sequential(
            nn.Conv1d(24, 64, 5, padding=2),
            nn.ReLU(),
            nn.Conv1d(64, 64, 3, padding=1),
            nn.ReLU(),
            nn.Conv1d(64, len(VALUES), 1),
        )

    def logits(self, ids: Tensor) -> list[Tensor]:
        """Returns a tensor for each trait. Its first column stands for a trait that is not asked for."""
        scores = self.layers(self.embedding(ids).mT).amax(dim=2)
        return [functional.pad(part, (1, 0)) for part in scores.split([len(v) for v in TRAITS.values()], dim=1)]

    def forward(self, ids: Tensor) -> Tensor:
        return torch.cat([(part == part.amax(dim=1, keepdim=True))[:, 1:] for part in self.logits(ids)], dim=1).float()


def train() -> tuple[Tokenizer, Encoder]:
    """Learns from captions alone, in about a minute on a CPU."""
    torch.manual_seed(0)
    chance, steps, batch = random.Random(0), 6000, 128
    texts, traits = zip(*(caption(chance) for _ in range(steps * batch // 4)), strict=True)
    vocabulary = [_PADDING, UNKNOWN, *sorted({word for text in texts for word in text.split()} - {UNKNOWN})]
    tokenizer = _tokenizer(vocabulary)
    ids = torch.tensor([e.ids for e in tokenizer.encode_batch([text.replace(UNKNOWN, "zzz") for text in texts])])
    wanted = torch.tensor([[[None, *values].index(t.get(trait)) for trait, values in TRAITS.items()] for t in traits])

    encoder = Encoder(len(vocabulary))
    optimiser = torch.optim.AdamW(encoder.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for chosen in torch.randint(len(ids), [steps, batch]):
        losses = map(functional.cross_entropy, encoder.logits(ids[chosen]), wanted[chosen].T)
        optimiser.zero_grad()
        torch.autograd.backward(list(losses))
        optimiser.step()
        schedule.step()
    right = torch.stack([part.argmax(dim=1) for part in encoder.logits(ids[:10_000])], dim=1) == wanted[:10_000]
    print(f"The encoder reads {right.all(dim=1).float().mean():.1%} of its captions rightly.")
    return tokenizer, encoder


def _tokenizer(vocabulary: list[str]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(vocabulary)}, UNKNOWN))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_padding(pad_token=_PADDING, length=LENGTH)
    return tokenizer
