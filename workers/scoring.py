"""Measuring a sample, and finishing each of its assessments."""

from datetime import datetime, timedelta

from app import logs
from app.assessments import service as assessments
from app.clinic import service as clinic
from app.db import Db, now
from app.installation import Installation
from app.jobs.tables import Status
from app.participants import service as participants
from app.participants.tables import Purpose
from app.registry import service as registry
from app.samples import service as samples
from app.samples import storing, texts
from app.samples.details import Details
from app.samples.tables import SampleKind, SampleRow
from models.evaluation.model import Model
from models.examples import Input
from models.results import Reason, Result, Unassessable
from models.speech import listening
from models.tasks import Task
from models.text.entries import Entry
from workers import trained
from workers.lease import Lease
from workers.recordings import Recording
from workers.texts import Passage, encode

_NO_MODEL = "No model is active for this task and kind of sample. The sample is kept, and can be rescored."


def assess(lease: Lease) -> None:
    installation = lease.installation
    with lease.transaction(samples.lock, final=False) as (db, sample):
        sample.status = Status.RUNNING
        waiting = assessments.unfinished(db, sample.id)
        for row in waiting:
            row.status = Status.RUNNING
        active = {
            task: model for (task, kind), model in registry.active_models(db).items() if kind == sample.kind.value
        }
        prevalence = clinic.read(db).prevalence
        recording = (
            None if sample.kind == SampleKind.TEXT else Recording(installation, db, sample, Purpose.SCREENING, now())
        )
        spoken_at = _awaits_transcript(db, sample)

    refusal = recording.examine().refusal if recording else None

    def parts(task: Task, model: Model) -> Input:
        if recording:
            return recording.parts(model.method.featuriser)
        with installation.reading() as db:
            passage = Passage.read(db, db.scalars(texts.assessed_with(sample, task)).all())
        return encode(installation, [passage], model.spec, model.method, lease.progress)[0]

    results: dict[str, tuple[Result, str | None]] = {}
    for row in waiting:
        if refusal or row.task not in active:
            results[row.id] = Result.refused(refusal or Unassessable(Reason.NO_ACTIVE_MODEL, _NO_MODEL)), None
        else:
            model = trained.load(installation, active[row.task])
            result = model.assess(parts(row.task, model), prevalence=prevalence.get(row.task))
            results[row.id] = result, active[row.task].id

    def give_results(db: Db) -> None:
        participants.require_consent(db, sample.participant_id, Purpose.SCREENING)
        for row in assessments.unfinished(db, sample.id):
            assessments.finish(db, row, *results[row.id])

    entries = []
    if recording and spoken_at and not refusal:
        # A transcript takes many times as long as a score, which must not wait for it.
        with lease.transaction(samples.lock, final=False) as (db, _):
            give_results(db)
        entries = _transcribe(lease, recording, spoken_at)

    with lease.transaction(samples.lock, final=True) as (db, sample):
        give_results(db)
        sample.status = Status.DONE
        if (words := samples.transcript(db, sample)) and not words.removal:
            if entries:
                storing.store_transcript(db, words, entries)
            if entries or not spoken_at:
                samples.queue(db, words)
            else:
                samples.stop(db, words, refusal or Unassessable(Reason.EMPTY_TEXT, "No words could be made out."))


def warm_up(installation: Installation) -> None:
    """Loads what the first recording would otherwise wait for."""
    try:
        listening.warm_up()
        with installation.reading() as db:
            active = registry.active_models(db).values()
        for row in active:
            trained.load(installation, row)
    except Exception as error:
        logs.failure("warm_up_failed", error)


def _awaits_transcript(db: Db, sample: SampleRow) -> datetime | None:
    """When the recording began, if its words were asked for and are not stored yet."""
    words = samples.transcript(db, sample)
    if words is None or words.removal or texts.has_entries(db, words):
        return None
    return db.unseal(words, Details).spoken_at


def _transcribe(lease: Lease, recording: Recording, spoken_at: datetime) -> list[Entry]:
    from models.speech.transcription import transcribe  # few installations ever load Whisper's decoder

    transcript = transcribe(recording.speech, lease.installation.settings.transcriber, progress=lease.progress)
    return [
        Entry(
            text=piece.text,
            recorded_at=spoken_at + timedelta(seconds=piece.start_s),
            source="speech",
            language=transcript.language,
        )
        for piece in transcript.pieces
        if piece.text.strip()
    ]
