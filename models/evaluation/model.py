"""A trained scorer with all that turns its output into a result, and the file that holds them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from models import pretrained
from models.catalogue import method_for
from models.evaluation.calibration import Rating, Screening
from models.evaluation.familiarity import Familiarity
from models.examples import Arrays, Example, Input
from models.method import Fit, Method, Output, Scorer
from models.results import HeldOut, Outcome, Reason, Result, Unassessable
from models.specs import MethodSpec
from models.tasks import Task

FORMAT = 1

_UNFAMILIAR = (
    "This is unlike anything that the model was trained on, so its raw scores cannot be trusted. "
    "Collect the sample as the study did, or train on samples like this one."
)
_ENCODER_CHANGED = "The pretrained encoder is not the one that this model learned from. Put that back, or train again."
_BETWEEN = "The model cannot rule the condition in or out at this score. Follow up with a questionnaire."


class _Description(BaseModel):
    spec: MethodSpec
    task: Task
    calibration: Screening | Rating
    encoder_revision: str | None


@dataclass(frozen=True)
class Model:
    spec: MethodSpec
    task: Task
    method: Method
    scorer: Scorer
    calibration: Screening | Rating
    familiarity: Familiarity
    encoder_changed: bool = False
    """Whether its pretrained encoder has other weights here than it had in training."""

    @classmethod
    def calibrate(cls, spec: MethodSpec, task: Task, method: Method, fit: Fit, training: Sequence[Example]) -> Self:
        """Completes a fit from its out-of-fold outputs, which follow the order of `training`."""
        labels = np.array([example.label for example in training], dtype=np.float64)
        people = np.unique([example.person for example in training], return_inverse=True)[1]
        calibration = (
            Rating.fit(np.array([output.score for output in fit.out_of_fold]), labels)
            if task.is_rating
            else Screening.fit(np.array([output.evidence for output in fit.out_of_fold]), labels, people)
        )
        familiarity = Familiarity.fit(np.array([output.profile for output in fit.out_of_fold]), people)
        return cls(spec, task, method, fit.scorer, calibration, familiarity)

    def assess(self, parts: Input, *, prevalence: float | None = None) -> Result:
        """`prevalence` moves the probability and never the outcome. It defaults to that of the training examples."""
        try:
            return self._interpret(self._score(parts), prevalence)
        except Unassessable as refusal:
            return Result.refused(refusal)

    def held_out(self, example: Example, *, prevalence: float | None = None) -> HeldOut:
        """The same assessment, in the form that reports are built from."""
        try:
            output = self._score(example.parts)
        except Unassessable as refusal:
            return HeldOut(example_id=example.id, outcome=Outcome.NOT_ASSESSED, reason=refusal.reason)
        result = self._interpret(output, prevalence)
        peak = max(output.segments, key=lambda segment: segment.score, default=None)
        return HeldOut(
            example_id=example.id,
            outcome=result.outcome,
            reason=result.reason,
            score=result.score,
            evidence=self.calibration.standardise(output.evidence) if isinstance(self.calibration, Screening) else None,
            probability=result.probability,
            interval=result.interval,
            peak_start_s=peak.start_s if peak else None,
            peak_end_s=peak.end_s if peak else None,
        )

    def facts(self) -> dict[str, int]:
        """The sizes that fitting settled on, such as that of a codebook shrunk for a small study."""
        return {
            name.rpartition(".")[2]: int(array)
            for name, array in sorted(self.scorer.state().items())
            if array.ndim == 0 and np.issubdtype(array.dtype, np.integer) and "network." not in name
        }

    def to_bytes(self) -> bytes:
        """One safetensors file. Its metadata describes the model in JSON."""
        arrays = {
            f"{owner}.{name}": np.asarray(array, order="C")
            for owner, state in (("scorer", self.scorer.state()), ("familiarity", self.familiarity.state()))
            for name, array in state.items()
        }
        description = _Description(
            spec=self.spec, task=self.task, calibration=self.calibration, encoder_revision=_encoder_revision(self.spec)
        )
        # A single entry, because safetensors writes several in no fixed order.
        metadata = {"moodcue": json.dumps({"format": FORMAT, **description.model_dump(mode="json")})}
        return safetensors.numpy.save(arrays, metadata)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = safetensors.numpy.load(data)
        # The library reads metadata only from a path, and a model is never written out unencrypted.
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        fields = json.loads(header.get("__metadata__", {}).get("moodcue", "{}"))
        if fields.get("format") != FORMAT:
            raise ValueError(
                f"The model file has format {fields.get('format')} and this version reads format {FORMAT}. "
                "Use the version that wrote it, or train the model again."
            )
        description = _Description.model_validate(fields)
        method = method_for(description.spec, description.task)
        scorer = method.load(_owned_by("scorer", arrays))
        familiarity = Familiarity.load(_owned_by("familiarity", arrays))
        changed = description.encoder_revision != _encoder_revision(description.spec)
        return cls(description.spec, description.task, method, scorer, description.calibration, familiarity, changed)

    def _score(self, parts: Input) -> Output:
        if self.encoder_changed:
            raise Unassessable(Reason.ENCODER_CHANGED, _ENCODER_CHANGED)
        self.method.admit(parts)
        output = self.scorer.score(parts)
        if not np.isfinite([output.score, output.evidence]).all():
            raise Unassessable(Reason.PROCESSING_FAILED, "The model gave no finite score. Train it again.")
        return output

    def _interpret(self, output: Output, prevalence: float | None) -> Result:
        result = Result(
            outcome=Outcome.INDETERMINATE, score=output.score, segments=output.segments, contexts=output.contexts
        )
        if not self.familiarity.knows(output.profile):
            result.reason, result.detail = Reason.UNFAMILIAR_INPUT, _UNFAMILIAR
        elif isinstance(self.calibration, Rating):
            result.outcome, result.interval = Outcome.RATED, self.calibration.interval(output.score)
        else:
            result.outcome = self.calibration.outcome(output.evidence)
            result.prevalence = self.calibration.prevalence if prevalence is None else prevalence
            result.probability = self.calibration.probability(output.evidence, result.prevalence)
            if result.outcome is Outcome.INDETERMINATE:
                result.reason, result.detail = Reason.BETWEEN_THRESHOLDS, _BETWEEN
        return result


def _encoder_revision(spec: MethodSpec) -> str | None:
    name = getattr(spec, "encoder", None) or getattr(spec, "model", None)
    return pretrained.revision(name) if name else None


def _owned_by(owner: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{owner}."): array for name, array in arrays.items() if name.startswith(f"{owner}.")}
