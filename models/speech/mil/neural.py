"""Trains any network that scores a segment, from the labels of whole recordings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from models.device import device
from models.examples import Arrays
from models.seeding import seeded
from models.speech.mil.bags import Bag, Floats
from models.speech.mil.parts import Judge, Lessons, Tick
from models.speech.recipes import Recipe

_ADAM = partial(torch.optim.Adam, fused=True)


@dataclass(frozen=True)
class Neural:
    build: Callable[[int, int], nn.Module]
    """From a segment's length and dimensions to an untrained network."""
    recipe: Recipe
    squared_error: bool
    """The paper's loss, in place of cross-entropy."""
    optimiser: Callable[..., torch.optim.Optimizer] = _ADAM

    def fit(self, lessons: Lessons, *, seed: int, tick: Tick) -> Arrays:
        shape = lessons.bags[0].segments.shape[1], lessons.bags[0].windows.shape[1]
        with seeded(seed):
            network = self.build(*shape).to(device())
            self._train(network, lessons, np.random.default_rng(seed), tick)
        weights = {f"network.{name}": value.cpu().numpy() for name, value in network.state_dict().items()}
        return weights | {"shape": np.array(shape)}

    def load(self, state: Arrays) -> Judge:
        network = self.build(*state["shape"].tolist())
        network.load_state_dict({name: torch.tensor(state[f"network.{name}"]) for name in network.state_dict()})
        return partial(_judge, network.to(device()))

    def _train(self, network: nn.Module, lessons: Lessons, rng: np.random.Generator, tick: Tick) -> None:
        """A maximum has a gradient only at the top, so each recording trains through that segment alone.

        Finding it takes a pass over all of them, which is most of the cost. Between searches it is taken to stay put.
        """
        optimiser = self.optimiser(network.parameters(), self.recipe.learning_rate)
        targets, weights = _tensor(lessons.targets), _tensor(lessons.weights)
        count = len(lessons.bags)
        tops: dict[int, Floats] = {}
        for epoch in range(self.recipe.epochs):
            for batch in np.array_split(rng.permutation(count), -(-count // self.recipe.batch)):
                tick()
                if epoch % self.recipe.rescore_every == 0:
                    tops |= {index: _top_segment(network, lessons.bags[index]) for index in batch}
                log_odds = network.train()(_tensor(np.stack([tops[index] for index in batch])))
                optimiser.zero_grad()
                torch.autograd.backward((self._losses(log_odds, targets[batch]) * weights[batch]).mean())
                optimiser.step()

    def _losses(self, log_odds: Tensor, targets: Tensor) -> Tensor:
        if self.squared_error:
            return (log_odds.sigmoid() - targets).square() / 2
        return nn.functional.binary_cross_entropy_with_logits(log_odds, targets, reduction="none")


def _top_segment(network: nn.Module, bag: Bag) -> Floats:
    """Shaped (length, dimensions)."""
    top = _judge(network, bag).argmax() if len(bag.segments) > 1 else 0
    segment: Floats = bag.windows[bag.segments[top]]
    return segment


def _judge(network: nn.Module, bag: Bag) -> Floats:
    network.eval()
    with torch.inference_mode():
        return np.concatenate([network(_tensor(block)).cpu().numpy() for block in bag.blocks()])


def _tensor(values: ArrayLike) -> Tensor:
    return torch.as_tensor(values, dtype=torch.float32, device=device())
