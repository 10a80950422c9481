"""Whisper, by greedy decoding of sound that is encoded once.

The stock `generate` encodes it three times: for the language, for the chance that it is no speech, and for the words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor

from models import int8, pretrained
from models.device import device
from models.speech.encoder import unpadded_states
from models.speech.signal import RATE, SPEECH_RMS, Samples

_TICK_S = 0.02
"""What a timestamp token counts."""
_NO_SPEECH, _LEAST_LOG_PROBABILITY = 0.6, -1.0
"""Whisper's own rule: sound is no speech if it says so, and is also unsure of the words."""
_PROBE_FRAMES = 400
"""Three seconds of sound, and one of the silence that pads it."""
_TYPICAL_TEXT = " Well, I haven't been sleeping much since March, and work is hard. But my sister came by on Sunday."
_CHECK_TEXT = " The council will repair the bridge, and I am glad, because my walk home takes an hour now."


@dataclass(frozen=True)
class Piece:
    """About a sentence."""

    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True)
class Writing:
    pieces: list[Piece]
    stopped_s: float | None
    """Where Whisper broke off, if it says that more follows."""


class Whisper:
    @torch.inference_mode()
    def __init__(self, name: str) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        self._processor = pretrained.load(WhisperProcessor, name)
        self._network = pretrained.load(WhisperForConditionalGeneration, name, dtype=torch.float32).to(device()).eval()
        self._config = self._network.generation_config
        self._first_time = self._config.no_timestamps_token_id + 1
        if device().type == "cpu":
            int8.quantise(self._network, typical=self._probe(0, _TYPICAL_TEXT), check=self._probe(1, _CHECK_TEXT))

    @torch.inference_mode()
    def hear(self, sound: Samples) -> Tensor:
        """States shaped (1, steps, dimensions), for up to 30 s."""
        states: Tensor = self._network.get_encoder()(self._mels(sound)).last_hidden_state
        return states

    @torch.inference_mode()
    def language(self, heard: Sequence[Tensor]) -> str:
        if not self._config.is_multilingual:
            return "en"
        start = torch.full((len(heard), 1), self._config.decoder_start_token_id, device=device())
        logits = self._decode(torch.cat(list(heard)), start).logits[:, 0]
        tokens, ids = zip(*self._config.lang_to_id.items(), strict=True)
        return str(tokens[logits[:, ids].softmax(dim=1).mean(dim=0).argmax()]).strip("<|>")

    @torch.inference_mode()
    def write(self, heard: Sequence[Tensor], language: str) -> list[Writing]:
        """The words of each sound, timed from its start. They are decoded side by side, and none sees another."""
        from transformers import WhisperTimeStampLogitsProcessor

        prompt, end = self._prompt(language), self._config.eos_token_id
        rules = WhisperTimeStampLogitsProcessor(self._config, begin_index=len(prompt))
        states, tokens = torch.cat(list(heard)), torch.tensor([prompt] * len(heard), device=device())
        said = self._decode(states, tokens)
        silent = said.logits[:, 0].softmax(dim=1)[:, self._config.no_timestamps_token_id - 1] > _NO_SPEECH
        rows, written, sureness = list(range(len(heard))), [list[int]() for _ in heard], np.zeros(len(heard))
        # Half of the decoder's length is Whisper's own limit, and ends a loop.
        for _ in range(self._network.config.max_target_positions // 2):
            logits = said.logits[:, -1].index_fill(1, tokens.new_tensor(self._config.suppress_tokens), -torch.inf)
            best = rules(tokens, logits).log_softmax(dim=1).max(dim=1)
            sureness[rows] += best.values.cpu().numpy()
            tokens, going = torch.column_stack([tokens, best.indices]), (best.indices != end).nonzero()[:, 0]
            if len(going) < len(rows):
                rows, tokens, states = [rows[at] for at in going], tokens[going], states[going]
                said.cache.batch_select_indices(going)
            if not rows:
                break
            for row, token in zip(rows, tokens[:, -1].tolist(), strict=True):
                written[row].append(token)
            said = self._decode(states, tokens[:, -1:], said.cache)
        return [
            Writing([], None) if quiet and total / (len(own) + 1) < _LEAST_LOG_PROBABILITY else self._read(own)
            for own, total, quiet in zip(written, sureness, silent, strict=True)
        ]

    def _mels(self, sound: Samples) -> Tensor:
        mels: Tensor = self._processor.feature_extractor(sound, sampling_rate=RATE, return_tensors="pt").input_features
        return mels.to(device())

    def _decode(self, states: Tensor, tokens: Tensor, cache: Any = None) -> Any:
        return self._network(encoder_outputs=(states,), decoder_input_ids=tokens, cache=cache, use_cache=True)

    def _prompt(self, language: str) -> list[int]:
        config = self._config
        task = [config.lang_to_id[f"<|{language}|>"], config.task_to_id["transcribe"]] if config.is_multilingual else []
        return [config.decoder_start_token_id, *task]

    def _read(self, tokens: list[int]) -> Writing:
        """Words stand between two timestamps. If the last piece is only opened, the sound goes on from there."""
        runs = [list(run) for _, run in groupby(tokens, key=lambda token: token >= self._first_time)]
        times, words = [(np.array(run) - self._first_time) * _TICK_S for run in runs[::2]], runs[1::2]
        if len(times) == 1:  # With no closing time, the words fill the sound.
            times.append(np.array([np.inf]))
        pieces = [
            Piece(before[-1], after[0], self._processor.decode(own, skip_special_tokens=True).strip())
            for before, own, after in zip(times, words, times[1:], strict=False)
        ]
        return Writing(pieces, pieces[-1].end_s if pieces and len(times[-1]) > 1 else None)

    def _probe(self, seed: int, text: str) -> int8.Probe:
        """The chance of each next token, for made-up words and a sound that is short, so that it costs little."""
        ids = [*self._prompt("en"), self._first_time, *self._processor.tokenizer.encode(text, add_special_tokens=False)]
        encoder, mels = self._network.get_encoder(), self._mels(np.concatenate(list(_babble(seed))))

        def run() -> Tensor:
            states = encoder.layer_norm(unpadded_states(encoder, mels[..., :_PROBE_FRAMES]))
            chances: Tensor = self._decode(states, torch.tensor([ids])).logits.softmax(dim=2)
            return chances.flatten(1)

        return run


def _babble(seed: int) -> Iterator[Samples]:
    """Syllables of a buzz, each with a pitch and a resonance of its own."""
    rng, time = np.random.default_rng(seed), np.arange(RATE // 4) / RATE
    for _ in range(12):
        harmonics = rng.uniform(90, 260) * np.arange(1, 30)
        strengths = 1 / (1 + ((harmonics - rng.uniform(300, 2500)) / 300) ** 2)
        buzz = strengths @ np.sin(2 * np.pi * np.outer(harmonics, time)) * np.hanning(len(time))
        yield np.asarray(SPEECH_RMS * (buzz / buzz.std() + rng.normal(0, 0.01, len(time))), np.float32)
