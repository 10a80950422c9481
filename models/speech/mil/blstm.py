"""The paper's network: a bidirectional LSTM over one segment, then two dense layers."""

import torch
from torch import Tensor, nn

DROPOUT = 0.2


class Blstm(nn.Module):
    def __init__(self, dimensions: int, *, hidden: int, layers: int, dense: int) -> None:
        super().__init__()
        between = DROPOUT if layers > 1 else 0
        self.lstm = nn.LSTM(dimensions, hidden, layers, batch_first=True, dropout=between, bidirectional=True)
        self.dense = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(2 * hidden, dense), nn.Sigmoid(), nn.Linear(dense, 1))

    def forward(self, segments: Tensor) -> Tensor:
        """Log-odds shaped (segments,), from vectors shaped (segments, length, dimensions)."""
        _, (last, _) = self.lstm(segments)
        log_odds: Tensor = self.dense(torch.cat([last[-2], last[-1]], dim=1))[:, 0]
        return log_odds


class Shortcut(nn.Module):
    """Adds a weighted mean of the vectors to a network's output.

    NN2Vec's vectors are log-odds already, so their mean is a fair score before any training. The network then has
    only to learn what their order adds, which a small study can afford.
    """

    def __init__(self, network: nn.Module, dimensions: int) -> None:
        super().__init__()
        self.network = network
        self.weights = nn.Parameter(torch.full((dimensions,), dimensions**-0.5))

    def forward(self, segments: Tensor) -> Tensor:
        log_odds: Tensor = self.network(segments) + segments.mean(dim=1) @ self.weights
        return log_odds
