"""The jobs of a training run, up to its report."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

from app.db import Db, new_id
from app.jobs import service as jobs
from app.jobs.tables import Status, Work
from app.registry.tables import ModelRow
from app.training import service as training
from app.training.freezing import Frozen
from app.training.schemas import Failure, Prediction, Protocol
from app.training.tables import ExampleRow, PredictionRow, RunRow, Stage
from app.training.views import models_of
from models.catalogue import method_for
from models.evaluation import engine, splits
from models.evaluation.sufficiency import shortfalls
from models.examples import Example
from models.pretrained import Unavailable
from models.results import HeldOut, Outcome
from models.specs import MethodSpec, title
from models.tasks import Kind
from workers import examples, trained
from workers.lease import Lease
from workers.meter import Meter


def lock_run(db: Db, run_id: str) -> RunRow:
    return db.find(RunRow, run_id, lock=True)


@dataclass(frozen=True)
class Step:
    """What a job knows of its run."""

    lease: Lease
    run: RunRow
    protocol: Protocol
    specs: dict[str, MethodSpec]
    """By model id."""

    def frozen(self) -> list[Frozen]:
        with self.lease.installation.reading() as db:
            return list(training.frozen_examples(db, self.run.id).values())

    def included(self) -> list[Frozen]:
        return [one for one in self.frozen() if not one.left_out]

    def examples(self, spec: MethodSpec, frozen: list[Frozen]) -> list[Example]:
        return examples.load(self.lease.installation, self.run, frozen, spec, self.lease.progress)

    @contextmanager
    def committing(self, then: tuple[Stage, Work] | None = None) -> Iterator[tuple[Db, RunRow]]:
        """Anyone's withdrawal cancels all of the run's jobs, so to hold the lease is to have everyone's consent."""
        with self.lease.transaction(lock_run, final=True) as (db, run):
            yield db, run
            if then and not jobs.pending(db, run.id):
                training.enter(db, run, then[0], [(then[1], {})])


def step(work: Callable[..., None]) -> Callable[[Lease], None]:
    """Makes a job's handler of a function that takes a `Step` and the job's arguments."""

    @wraps(work)
    def handler(lease: Lease) -> None:
        with lease.transaction(lock_run, final=False) as (db, run):
            run.status = Status.RUNNING
            specs = {model.id: training.spec_of(db, model) for model in models_of(db, run)}
        current = Step(lease, run, Protocol(**run.protocol), specs)
        try:
            work(current, **lease.job.arguments)
        except Unavailable as error:
            with current.committing() as (db, run):
                training.fail(db, run, Failure(code="model_unavailable", detail=str(error)))

    return handler


@step
def featurise(step: Step, example_ids: list[str]) -> None:
    with step.lease.installation.reading() as db:
        frozen = {id: db.unseal(db.get_one(ExampleRow, id), Frozen) for id in example_ids}
    examples.prepare(step.lease.installation, step.run, list(frozen.values()), step.specs, step.lease.progress)
    with step.committing(then=(Stage.PLANNING, Work.PLAN)) as (db, _):
        for id, one in frozen.items():
            db.seal(db.get_one(ExampleRow, id), one)


@step
def plan(step: Step) -> None:
    task, protocol = step.run.task, step.protocol
    per_job = {model_id: method_for(spec, task).folds_per_job for model_id, spec in step.specs.items()}
    with step.committing() as (db, run):
        frozen = training.frozen_examples(db, run.id)
        if run.kind == Kind.RECORDING:
            _leave_out_shared_audio(db, frozen)
        lacks = {model_id: _lacking(step, model_id, frozen.values()) for model_id in step.specs}
        if all(lacks.values()):
            first = min(lacks)
            detail = f"For {title(step.specs[first])}: {lacks[first]}"
            training.fail(db, run, Failure(code="study_too_small", detail=detail))
            return
        # A paper's table may name a context that this study has no text in. Its other rows are still wanted.
        for model_id in filter(lacks.get, lacks):
            training.skip(db, db.get_one(ModelRow, model_id), lacks[model_id])
            del per_job[model_id]
        for row, one in frozen.items():
            if one.refused:
                one.leave_out_unless_used(per_job)
                db.seal(row, one)
        included = [one.example() for one in frozen.values() if not one.left_out]
        count = len(splits.plan(included, task, protocol.folds, protocol.seed))
        work: list[tuple[Work, dict[str, Any]]] = [
            (Work.HOLD_OUT, {"model_id": model_id, "seed": seed, "first": first, "count": size})
            for model_id, size in per_job.items()
            for seed in range(protocol.seed, protocol.seed + protocol.seeds)
            for first in range(0, count, size)
        ]
        training.enter(db, run, Stage.FITTING, [*((Work.FIT, {"model_id": id}) for id in per_job), *work])


@step
def hold_out(step: Step, model_id: str, seed: int, first: int, count: int) -> None:
    meter, spec, task, frozen = Meter(), step.specs[model_id], step.run.task, step.included()
    # Every method gets the same folds, even one that can use only some of the examples.
    folds = splits.plan([one.example() for one in frozen], task, step.protocol.folds, seed)[first : first + count]
    studied = step.examples(spec, [one for one in frozen if model_id not in one.refused])
    held_out = engine.hold_out(spec, task, studied, folds, seed=seed, progress=step.lease.progress)
    people = {person for fold in folds for person in fold}
    held_out += [
        HeldOut(example_id=one.id, outcome=Outcome.NOT_ASSESSED, reason=one.refused[model_id])
        for one in frozen
        if model_id in one.refused and one.person in people
    ]
    by_id = {one.id: one for one in frozen}
    with step.committing(then=(Stage.REPORTING, Work.REPORT)) as (db, run):
        meter.charge(db.get_one(ModelRow, model_id))
        for found in held_out:
            one = by_id[found.example_id]
            db.seal(
                PredictionRow(id=new_id("pre"), participant_id=one.person, run_id=run.id),
                Prediction(
                    model_id=model_id,
                    participant=one.person,
                    sample=one.name,
                    label=one.label,
                    seed=seed,
                    **dict(found),
                ),
            )


@step
def fit(step: Step, model_id: str) -> None:
    meter, spec = Meter(), step.specs[model_id]
    studied = step.examples(spec, [one for one in step.included() if model_id not in one.refused])
    model = engine.train(spec, step.run.task, studied, seed=step.protocol.seed, progress=step.lease.progress)
    with step.committing(then=(Stage.REPORTING, Work.REPORT)) as (db, _):
        row = db.get_one(ModelRow, model_id)
        # Written under the lease, so that a model of people who have since left is never stored at all.
        row.blob = trained.save(step.lease.installation, model_id, model)
        row.sizes = model.facts()
        meter.charge(row)


def _lacking(step: Step, model_id: str, frozen: Collection[Frozen]) -> str:
    """What the study lacks for this method, if anything, now that its content is known."""
    reasons = [one.left_out or one.refused.get(model_id) for one in frozen]
    usable = [one.example() for one, reason in zip(frozen, reasons, strict=True) if not reason]
    lacks = shortfalls(usable, step.run.task, step.protocol.folds)
    unused = (f"{count} could not be used: {why}." for why, count in Counter(reasons).items() if why)
    return " ".join([*lacks, *unused]) if lacks else ""


def _leave_out_shared_audio(db: Db, frozen: dict[ExampleRow, Frozen]) -> None:
    """The same audio under two people would stand on both sides of a split, and whose it is cannot be known."""
    owners = Counter(content for content, _ in {(one.content, one.person) for one in frozen.values()})
    for row, one in frozen.items():
        if not one.left_out and owners[one.content] > 1:
            one.left_out = "duplicate_audio"
            db.seal(row, one)
