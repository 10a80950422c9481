"""Adapts an encoder to a corpus by masked-language modelling, as in the text paper's appendix E.3."""

from math import ceil
from pathlib import Path

import torch

from models import pretrained
from models.baselines.text.networks import TRANSFORMER_TOKENS_PER_PASS, batches, passes
from models.device import device
from models.method import Progress
from models.seeding import seeded
from models.text import tokens
from models.text.cleaning import clean

MAX_CORPUS_BYTES = 200_000_000
_TEXTS_AT_ONCE = 10_000


def adapt(
    encoder: str,
    corpus: Path,
    destination: Path,
    *,
    epochs: int = 1,
    learning_rate: float = 5e-5,
    batch_size: int = 16,
    seed: int = 0,
    progress: Progress = lambda share: None,
) -> list[float]:
    """Writes a folder that any method can name as its encoder, and returns the loss of each pass.

    `corpus` is UTF-8, with one text on each line. The folder is not encrypted and the weights may memorise text, so
    the corpus should be public. It must hold nothing from people on whom the encoder will be evaluated.
    """
    from transformers import AutoModelForMaskedLM, DataCollatorForLanguageModeling

    if min(epochs, batch_size) < 1 or learning_rate <= 0:
        raise ValueError("The epochs, batch size and learning rate must all be above zero.")
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise ValueError(f"{destination} is in use, and a new or empty folder is needed. Name another.")
    chunks, tokeniser = _read(corpus, encoder), tokens.tokeniser_of(encoder)
    destination.mkdir(parents=True, exist_ok=True)

    losses, lengths, steps = [], [len(chunk) for chunk in chunks], epochs * ceil(len(chunks) / batch_size)
    with seeded(seed):
        network = pretrained.load(AutoModelForMaskedLM, encoder, dtype=torch.float32).to(device()).train()
        mask = DataCollatorForLanguageModeling(tokeniser)
        optimiser = torch.optim.AdamW(network.parameters(), lr=learning_rate)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, total_iters=steps)
        for step, batch in enumerate(batches(lengths, batch_size, epochs)):
            progress(step / steps)
            optimiser.zero_grad()
            for rows in passes(batch, lengths, TRANSFORMER_TOKENS_PER_PASS):
                masked = mask([{"input_ids": chunks[row].tolist()} for row in rows]).to(device())
                # A few short texts may have nothing masked, and then have no loss.
                if (loss := network(**masked).loss).isfinite():
                    (loss * len(rows) / len(batch)).backward()
                    losses.append(loss.item())
            optimiser.step()
            schedule.step()
    if not losses:
        raise ValueError(f"{corpus} is too short for any word to be masked. Name a larger corpus.")
    network.save_pretrained(destination)
    tokeniser.save_pretrained(destination)
    return losses


def _read(corpus: Path, encoder: str) -> list[torch.Tensor]:
    if (size := corpus.stat().st_size) > MAX_CORPUS_BYTES:
        raise ValueError(f"The corpus holds {size:,} bytes and the limit is {MAX_CORPUS_BYTES:,}. Use a part of it.")
    try:
        lines = corpus.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise ValueError(f"{corpus} is not UTF-8 text. Save it as that, with one text on each line.") from None
    chunks = [
        torch.tensor(ids, dtype=torch.int32)
        for start in range(0, len(lines), _TEXTS_AT_ONCE)
        for own in tokens.chunk([clean(line) for line in lines[start : start + _TEXTS_AT_ONCE]], encoder)
        for ids in own
    ]
    if not chunks:
        raise ValueError(f"{corpus} holds no text. Name a file with one text on each line.")
    return chunks
