"""Transcripts beside stock transformers, on the same passages of the person's speech.

usage: OMP_NUM_THREADS=1 python -m benchmarks.transcripts DATA [MODEL]

Stock is one `generate` for each recording, in float32, which finds the language itself and skips the no-speech rule.
"""

import re
import sys
import time
from difflib import SequenceMatcher
from pathlib import Path

import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from app.settings import Settings
from models import pretrained
from models.speech import transcription
from models.speech.listening import Speech, listen
from models.speech.signal import RATE


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def main(data: Path, model: str) -> None:
    processor = pretrained.load(WhisperProcessor, model)
    network = pretrained.load(WhisperForConditionalGeneration, model, dtype=torch.float32)

    def stock(speech: Speech) -> str:
        sounds = [transcription._sound(speech, passage) for passage in transcription._passages(speech)]
        inputs = processor(sounds, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True)
        written = network.generate(**inputs, task="transcribe", return_timestamps=True)
        return " ".join(processor.batch_decode(written, skip_special_tokens=True))

    start = time.process_time()
    transcription._load(model)
    print(f"{time.process_time() - start:.1f} s to load")
    seconds = baseline = heard = same = count = 0
    for path in sorted((data / "readings").iterdir()):
        with path.open("rb") as file:
            speech = listen(file)
        start = time.process_time()
        ours = words(" ".join(piece.text for piece in transcription.transcribe(speech, model).pieces))
        middle = time.process_time()
        theirs = words(stock(speech))
        seconds, baseline = seconds + middle - start, baseline + time.process_time() - middle
        same += sum(run.size for run in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks())
        heard, count = heard + speech.hearing.measures.duration_s, count + max(len(ours), len(theirs))
    print(
        f"{heard:.0f} s of readings: {seconds:.1f} s against {baseline:.1f} s, {baseline / seconds:.2f}x; "
        f"{same / count:.1%} of {count} words the same"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else Settings().transcriber)
