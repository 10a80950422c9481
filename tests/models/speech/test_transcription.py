import io
from itertools import pairwise

import numpy as np
import pytest

from cli.demo.speech import CLIPS, SLOT_S
from models.speech import transcription
from models.speech.decoding import decode
from models.speech.listening import Unheard, listen
from models.speech.measures import Whose
from models.speech.signal import RATE
from models.speech.transcription import LEAST_SPEECH_S, transcribe
from tests.recordings import encode, noise, silence

MODEL = "openai/whisper-tiny"


def sentences(clip, first, last):
    return decode(io.BytesIO(CLIPS[clip].read_bytes()))[first * SLOT_S * RATE : last * SLOT_S * RATE]


def heard(samples, **whose):
    return listen(io.BytesIO(encode(samples)), Whose(**whose), least_speech_s=LEAST_SPEECH_S)


def test_words_are_placed_on_the_files_clock_and_none_are_invented_between_them():
    samples = np.concatenate([sentences(0, 0, 4), noise(20, rms=0.01), sentences(0, 4, 10)])
    transcript = transcribe(heard(samples), MODEL)
    assert transcript.language == "en"
    for word, time in ("coffee", 1.5), ("afternoon", 13), ("garden", 41), ("paint", 57.5):
        (piece,) = [piece for piece in transcript.pieces if word in piece.text]
        assert piece.start_s <= time <= piece.end_s
    assert not [piece for piece in transcript.pieces if 17 < piece.start_s < 35]


def test_only_the_persons_words_are_written():
    samples = np.concatenate([sentences(0, 0, 1), sentences(1, 1, 2), sentences(0, 2, 3)])
    text = " ".join(piece.text for piece in transcribe(heard(samples, ranges=[(0, 4), (8, 12)]), MODEL).pieces)
    assert "coffee" in text
    assert "sister" in text
    assert "river" not in text


@pytest.mark.parametrize("samples", [silence(5), noise(5)], ids=["silence", "noise"])
def test_silence_and_noise_never_reach_whisper(samples):
    with pytest.raises(Unheard):
        heard(samples)


def test_where_whisper_breaks_off_the_rest_is_heard_again(monkeypatch):
    speech = heard(sentences(0, 0, 6))
    whole = transcribe(speech, MODEL).pieces
    monkeypatch.setattr(transcription._load(MODEL)._network.config, "max_target_positions", 80)
    resumed = transcribe(speech, MODEL).pieces
    assert sum(len(piece.text) for piece in whole) > 40 * 6  # more than 40 tokens can hold
    assert resumed[-1].end_s == pytest.approx(whole[-1].end_s, abs=1)
    assert resumed[-1].text.split()[-1] == whole[-1].text.split()[-1]
    assert all(before.end_s <= after.start_s for before, after in pairwise(resumed))
