"""A convolutional network on words, after Kim (2014) and Yates and others (2017)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from models.baselines.text.networks import Network, NetworkModel, chunks_of, train
from models.baselines.text.words import look_up, vocabulary
from models.examples import Arrays, Example, Input
from models.method import Progress
from models.seeding import seeded
from models.tasks import Task
from models.text.specs import TextCnn
from models.text.targets import Targets

_WORD_SIZE = 50
_WINDOW = 3
_HIDDEN = 50


class Cnn(Network):
    def __init__(self, terms: NDArray[np.int64], filters: int) -> None:
        super().__init__()
        self.terms = terms
        self.words = nn.Embedding(len(terms) + 1, _WORD_SIZE, padding_idx=0)
        self.convolution = nn.Sequential(nn.Conv1d(_WORD_SIZE, filters, _WINDOW, padding="same"), nn.ReLU())
        self.dense = nn.Sequential(nn.Dropout(0.2), nn.Linear(filters, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
        # Small vectors, so that what a word has taught outweighs where it started.
        self.words.weight.data /= _WORD_SIZE

    def chunks(self, parts: Input) -> list[Tensor]:
        return [torch.from_numpy(look_up(chunk, self.terms)) for chunk in chunks_of(parts)]

    def forward(self, ids: Tensor, present: Tensor) -> Tensor:
        found = self.convolution(self.words(ids).mT) * present[:, None]
        outputs: Tensor = self.dense(found.sum(dim=2) / present.sum(dim=1, keepdim=True))
        return outputs[:, 0]

    def state(self) -> Arrays:
        return super().state() | {"terms": self.terms}


@dataclass(frozen=True)
class CnnLearner:
    options: TextCnn
    task: Task

    def learn(self, examples: Sequence[Example], targets: Targets, *, seed: int, progress: Progress) -> NetworkModel:
        words = [np.concatenate(chunks_of(example.parts)) for example in examples]
        terms = vocabulary(words, [example.person for example in examples], self.options.terms)
        with seeded(seed):
            return train(Cnn(terms, self.options.filters), examples, targets, self.options, self.task, progress)

    def load(self, state: Arrays) -> NetworkModel:
        return NetworkModel.load(Cnn(state["terms"], self.options.filters), state)
