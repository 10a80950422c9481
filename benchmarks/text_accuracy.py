"""Held-out accuracy of text methods, through the evaluation engine.

usage: python -m benchmarks.text_accuracy DATA/phq-text [--method NAME[:KEY=VALUE,...]]... [--folds louo|K]

The folder's study.csv has `participant` and `text`, and either `phq9`, or `recorded_at` and a daily `label`.
"""

import argparse
import csv
import hashlib
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from benchmarks.speech_accuracy import spec_of
from models.catalogue import method_for
from models.evaluation import engine, report, splits
from models.examples import Arrays, Example, Part
from models.method import Featuriser, Method
from models.results import Unassessable
from models.specs import title
from models.tasks import Instrument, Task
from models.text.contexts import contexts_of
from models.text.entries import Entry
from models.text.specs import DEFAULTS, TextSpec


@dataclass(frozen=True)
class Study:
    task: Task
    examples: list[Example]
    """Without their parts, which each method makes for itself from `entries`."""
    entries: dict[str, list[Entry]]


def read_study(folder: Path, people: int | None = None) -> Study:
    with (folder / "study.csv").open(encoding="utf-8", newline="") as sheet:
        rows = list(csv.DictReader(sheet))
    chosen = set(islice(dict.fromkeys(row["participant"] for row in rows), people))
    scale = Instrument.PHQ9.scale
    examples, entries = {}, defaultdict(list)
    for row in (row for row in rows if row["participant"] in chosen):
        person, entry = row["participant"], Entry(text=row["text"], recorded_at=row.get("recorded_at"))
        if "phq9" in row:
            severity = (int(row["phq9"]) - scale.cutoff) / (scale.highest - scale.lowest)
            example = Example(person, person, float(severity >= 0), severity=severity)
        else:
            example = Example(f"{person}/{entry.recorded_at.date()}", person, float(row["label"]))
        examples[example.id] = example
        entries[example.id].append(entry)
    return Study(Task.DEPRESSION if "phq9" in rows[0] else Task.STRESS, list(examples.values()), entries)


def featurise(featuriser: Featuriser[str], sources: Sequence[str], cache: Path | None) -> list[Arrays]:
    if cache is None:
        return featuriser(sources)
    path = cache / hashlib.sha256("\0".join([featuriser.key, *sources]).encode()).hexdigest()
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        save_file({f"{at}/{name}": own[name] for at, own in enumerate(featuriser(sources)) for name in own}, path)
    features = [{} for _ in sources]
    for key, array in load_file(path).items():
        at, name = key.split("/")
        features[int(at)][name] = array
    return features


def is_admitted(method: Method, example: Example) -> bool:
    try:
        method.admit(example.parts)
    except Unassessable:
        return False
    return True


def evaluate(spec: TextSpec, study: Study, folds: splits.Folds, cache: Path | None = None) -> str:
    """One line of figures. The times are CPU seconds."""
    method, start = method_for(spec, study.task), time.process_time()
    sources = [spec.reads(entry) for example in study.examples for entry in study.entries[example.id]]
    features = iter(featurise(method.featuriser, sources, cache))
    examples = [
        replace(example, parts=[Part(next(features), contexts_of(entry, None)) for entry in study.entries[example.id]])
        for example in study.examples
    ]
    examples = [example for example in examples if is_admitted(method, example)]

    featurised, plan, held_out = time.process_time(), splits.plan(examples, study.task, folds, 0), []
    for at in range(0, len(plan), method.folds_per_job):
        job = plan[at : at + method.folds_per_job]
        held_out += engine.hold_out(spec, study.task, examples, job, seed=0, progress=lambda share: None)
    times = f"features {featurised - start:.0f} s, folds {time.process_time() - featurised:.0f} s"

    candidates = [report.Candidate(spec, held_out)]
    [result] = report.build(study.task, examples, candidates, left_out={}, folds=folds, seed=0, digest="").methods
    figures = [
        f"{name} {found.value:.3f} ({found.low:.3f} to {found.high:.3f})"
        for name in ("auroc", "mae", "r", "calibration_error")
        if (found := getattr(result.metrics, name))
    ]
    if study.task.is_rating:
        labels = np.array([example.label for example in examples])
        figures.append(f"mae of the mean {np.abs(labels - labels.mean()).mean():.3f}")
    unsure = 1 - sum(row.probability is not None or row.interval is not None for row in held_out) / len(study.examples)
    return f"{title(spec)}: {', '.join(figures)}, refused or unfamiliar {unsure:.1%}, {times}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", action="append", type=spec_of)
    parser.add_argument("--folds", default="louo", type=lambda folds: folds if folds == "louo" else int(folds))
    parser.add_argument("--people", type=int, help="use only the first of them")
    parser.add_argument("--cache", type=Path, help="a folder that keeps features between runs")
    arguments = parser.parse_args()
    study = read_study(arguments.folder, arguments.people)
    for spec in arguments.method or DEFAULTS:
        print(evaluate(spec, study, arguments.folds, arguments.cache), flush=True)


if __name__ == "__main__":
    main()
