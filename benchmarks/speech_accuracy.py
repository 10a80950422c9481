"""Held-out accuracy of speech methods on a study, through the evaluation engine.

usage: python -m benchmarks.speech_accuracy FOLDER [--method NAME[:KEY=VALUE,...]]... [options]

FOLDER holds `study.csv` (participant, file, label), and may hold `stretches.csv` (file, start_s, end_s), which is
used only to check where each positive's top segment falls.
"""

import argparse
import csv
import io
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from statistics import fmean

import safetensors.numpy
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from app.training.schemas import SPEC
from cli.options import parse_method
from models.catalogue import method_for
from models.evaluation import engine, splits
from models.examples import Example, Part
from models.method import Featuriser
from models.results import HeldOut, Unassessable
from models.specs import MethodSpec, title
from models.speech.decoding import decode
from models.speech.listening import Speech, listen
from models.speech.signal import Samples
from models.speech.specs import DEFAULTS
from models.tasks import Task
from tests.recordings import encode

ALTERATIONS: dict[str, Callable[[Samples], bytes]] = {
    "12 dB quieter": lambda samples: encode(samples * 10 ** (-12 / 20)),
    "AAC at 64 kb/s": lambda samples: encode(samples, "m4a"),
    "8 kHz": lambda samples: encode(samples, rate=8000),
}


def rows(sheet: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(sheet.read_text().splitlines())) if sheet.exists() else []


@cache
def heard(data: bytes) -> Speech:
    return listen(io.BytesIO(data))


def parts(data: bytes, featuriser: Featuriser[Speech], kept: Path | None) -> list[Part]:
    path = kept and kept / sha256(featuriser.key.encode() + data).hexdigest()
    if path and path.exists():
        return [Part(safetensors.numpy.load_file(path))]
    [features] = featuriser([heard(data)])
    if path:
        safetensors.numpy.save_file(features, path)
    return [Part(features)]


def accuracy(examples: Sequence[Example], predictions: Sequence[HeldOut], folder: Path) -> dict[str, float]:
    """F1 and accuracy force a decision midway between the classes, since the paper's methods never abstain."""
    labels = {example.id: example.label for example in examples}
    truth = [labels[each.example_id] for each in predictions]
    called = [(each.evidence or 0) > 0 for each in predictions]
    figures = {
        "AUROC": roc_auc_score(truth, [each.evidence for each in predictions]),
        "F1": f1_score(truth, called),
        "accuracy": accuracy_score(truth, called),
        "no probability": fmean(each.probability is None for each in predictions),
    }
    middles = {each.example_id: ((each.peak_start_s or 0) + (each.peak_end_s or 0)) / 2 for each in predictions}
    if stretches := [row for row in rows(folder / "stretches.csv") if row["file"] in middles]:
        figures["peak"] = fmean(float(s["start_s"]) <= middles[s["file"]] <= float(s["end_s"]) for s in stretches)
    return figures


def shifts(spec: MethodSpec, examples: Sequence[Example], options: argparse.Namespace) -> dict[str, float]:
    """The mean change in probability for a quarter of the people, under a model trained on the rest."""
    held = set(splits.plan(examples, options.task, 4, options.seed)[0])
    training = [example for example in examples if example.person not in held]
    model = engine.train(spec, options.task, training, seed=options.seed, progress=lambda _: None)
    changes: dict[str, list[float]] = {name: [] for name in ALTERATIONS}
    for example in (example for example in examples if example.person in held):
        with (options.folder / example.id).open("rb") as file:
            samples = decode(file)
        before = model.assess(example.parts).probability
        for name, alter in ALTERATIONS.items():
            with suppress(Unassessable):
                after = model.assess(parts(alter(samples), model.method.featuriser, options.cache)).probability
                if before is not None and after is not None:
                    changes[name].append(abs(after - before))
    return {f"{name} ({len(own)} recordings)": fmean(own) for name, own in changes.items()}


def measure(spec: MethodSpec, options: argparse.Namespace) -> None:
    featuriser = method_for(spec, options.task).featuriser
    examples = []
    for row in rows(options.folder / "study.csv"):
        try:
            own = parts((options.folder / row["file"]).read_bytes(), featuriser, options.cache)
        except Unassessable as refusal:
            print(f"Left out {row['file']}: {refusal.reason}")
        else:
            examples.append(Example(row["file"], row["participant"], float(row["label"]), own))
    folds = splits.plan(examples, options.task, options.folds, options.seed)
    start = time.process_time()
    predictions = engine.hold_out(spec, options.task, examples, folds, seed=options.seed, progress=lambda _: None)
    cost = f"{time.process_time() - start:.1f} s"
    figures = accuracy(examples, predictions, options.folder) | (
        shifts(spec, examples, options) if options.altered else {}
    )
    print(title(spec), *(f"{name} {value:.3f}" for name, value in figures.items()), cost, sep=" | ", flush=True)


def spec_of(text: str) -> MethodSpec:
    return SPEC.validate_python(parse_method(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--task", type=Task, default=Task.STATE_ANXIETY)
    parser.add_argument("--method", type=spec_of, action="append")
    parser.add_argument("--folds", type=lambda text: text if text == "louo" else int(text), default="louo")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--altered", action="store_true", help="also score quieter, compressed and 8 kHz copies")
    parser.add_argument("--cache", type=Path, help="an existing folder that keeps features between runs")
    options = parser.parse_args()
    for spec in options.method or DEFAULTS:
        measure(spec, options)


if __name__ == "__main__":
    main()
