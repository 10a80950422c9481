import numpy as np
import torch

from models.baselines.text import networks
from models.examples import Example, Part
from models.seeding import seeded
from models.tasks import Task
from models.text.specs import TextCnn
from models.text.targets import targets_of


class Mean(networks.Network):
    def __init__(self, tokens_per_pass):
        super().__init__()
        self.words, self.tokens_per_pass, self.widest = torch.nn.Embedding(50, 1), tokens_per_pass, 0

    def chunks(self, parts):
        return [torch.from_numpy(chunk) for chunk in networks.chunks_of(parts)]

    def forward(self, ids, present):
        self.widest = max(self.widest, ids.numel())
        return (self.words(ids)[..., 0] * present).sum(dim=1) / present.sum(dim=1)


def test_a_batch_in_parts_teaches_what_it_would_whole():
    rng = np.random.default_rng(0)
    examples = [Example(str(n), str(n), n % 2, [Part({"ids": rng.integers(50, size=5 + n)})]) for n in range(20)]
    targets = targets_of(examples, Task.DEPRESSION, "label")

    def train(tokens_per_pass):
        with seeded(0):
            network = Mean(tokens_per_pass)
            networks.train(network, examples, targets, TextCnn(epochs=2), Task.DEPRESSION, lambda share: None)
        return network

    whole, parts = train(10_000), train(50)
    assert parts.widest <= 50 < whole.widest
    torch.testing.assert_close(parts.words.weight, whole.words.weight)
