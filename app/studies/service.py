"""Building a study. Every step can be repeated without adding anything, so an interrupted import resumes."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Select, func, select
from sqlalchemy.exc import IntegrityError

from app.db import Db, new_id, now
from app.errors import Code, Refusal
from app.fields import local
from app.paging import Page, Paging
from app.participants import service as participants
from app.participants.schemas import Grant
from app.participants.tables import ConsentRow, Purpose
from app.samples import storing
from app.samples.schemas import Entries, StudyRecordingForm, Upload, VoiceForm
from app.samples.tables import CLINIC, SampleKind, SampleRow
from app.studies.schemas import (
    Barred,
    BarredList,
    Change,
    Changed,
    ChangedList,
    Enrolment,
    Fingerprint,
    Held,
    HeldList,
    Label,
    Stored,
    Study,
    Value,
)
from app.studies.tables import LabelRow, MemberRow, StudyRow
from models.text.entries import Entry


def save(db: Db, study_id: str) -> Study:
    if db.get(StudyRow, study_id) is None:
        with suppress(IntegrityError), db.begin_nested():
            db.add(StudyRow(id=study_id, created_at=now()))
    return read(db, study_id)


def read(db: Db, study_id: str) -> Study:
    return _show(db, db.find(StudyRow, study_id))


def list_studies(db: Db, paging: Paging) -> Page[Study]:
    return paging.page(db, select(StudyRow), _show, newest_first=False)


def barred(db: Db, participant_ids: Sequence[str]) -> BarredList:
    consents = select(ConsentRow).filter_by(purpose=Purpose.TRAINING).where(ConsentRow.withdrawn_at.is_not(None))
    found, withdrawn = [], {consent.participant_id: consent for consent in db.scalars(consents)}
    for participant_id in participant_ids:
        try:
            participants.refuse_if_erased(db, participant_id)
            _refuse_if_withdrawn(withdrawn.get(participant_id))
        except Refusal as refusal:
            found.append(Barred(participant=participant_id, code=refusal.problem.code, detail=refusal.problem.detail))
    return BarredList(items=found)


def enrol(db: Db, study_id: str, participant_id: str, enrolment: Enrolment) -> None:
    db.find(StudyRow, study_id)
    _enrol(db, study_id, participant_id, enrolment)


def change(db: Db, study_id: str, changes: Sequence[Change]) -> ChangedList:
    db.find(StudyRow, study_id)
    made = {}
    # People are locked in the order of their ids, so that two imports cannot each wait for the other.
    for index, one in sorted(enumerate(changes), key=lambda pair: pair[1].participant):
        try:
            with db.begin_nested():
                made[index] = Changed(stored=_change(db, study_id, one))
        except Refusal as refusal:
            made[index] = Changed(problem=refusal.problem)
    return ChangedList(items=[made[index] for index in range(len(changes))])


def admit(db: Db, participant_id: str, *, study_id: str) -> None:
    participants.find(db, participant_id, lock=True)
    _refuse_if_withdrawn(participants.consent(db, participant_id, Purpose.TRAINING))
    # Enrolment grants consent, so a member who has not withdrawn has it.
    if not _is_member(db, study_id, participant_id):
        raise Refusal(Code.NOT_FOUND, "This person is not in this study. Enrol them first.")


def add_recording(db: Db, study_id: str, participant_id: str, upload: Upload, form: StudyRecordingForm) -> Stored:
    admit(db, participant_id, study_id=study_id)
    db.find(StudyRow, study_id, lock=True)
    earlier = _holding(db, study_id, upload.sha256, form)
    if earlier is None:
        sample = storing.store_recording(db, participant_id, upload, form, study=study_id, name=form.name)
        return Stored(id=sample.id, added=1)
    if earlier.participant_id != participant_id:
        raise Refusal(Code.DUPLICATE_AUDIO, "The study holds this same audio under another person. Check whose it is.")
    return Stored(id=earlier.id, added=0)


def held(db: Db, study_id: str, recordings: Sequence[Fingerprint]) -> HeldList:
    found = enumerate(_holding(db, study_id, one.sha256, one) for one in recordings)
    return HeldList(items=[Held(index=index, id=row.id, participant=row.participant_id) for index, row in found if row])


def add_texts(db: Db, study_id: str, participant_id: str, body: Entries) -> Stored:
    admit(db, participant_id, study_id=study_id)
    return _add_texts(db, study_id, participant_id, body.entries)


def save_labels(db: Db, study_id: str, participant_id: str, labels: Sequence[Label]) -> None:
    admit(db, participant_id, study_id=study_id)
    _save_labels(db, study_id, participant_id, labels)


def usable_samples(study_id: str) -> Select[SampleRow]:
    """What a study's labels can cover: its own samples, and those that its people sent for screening."""
    return select(SampleRow).where(
        SampleRow.study.in_([study_id, CLINIC]), SampleRow.removal.is_(None), SampleRow.kind != SampleKind.VOICE
    )


def _change(db: Db, study_id: str, change: Change) -> Stored | None:
    if change.enrolment:
        _enrol(db, study_id, change.participant, change.enrolment)
    else:
        admit(db, change.participant, study_id=study_id)
    stored = _add_texts(db, study_id, change.participant, change.entries) if change.entries else None
    if change.labels:
        _save_labels(db, study_id, change.participant, change.labels)
    return stored


def _enrol(db: Db, study_id: str, participant_id: str, enrolment: Enrolment) -> None:
    participants.update(db, participant_id, enrolment)
    consent, grant = participants.consent(db, participant_id, Purpose.TRAINING), Grant(basis=enrolment.consent_basis)
    _refuse_if_withdrawn(consent)
    if consent is None:
        participants.grant(db, participant_id, Purpose.TRAINING, grant)
    if not _is_member(db, study_id, participant_id):
        db.seal(MemberRow(id=new_id("mem"), participant_id=participant_id, study_id=study_id), grant)


def _add_texts(db: Db, study_id: str, participant_id: str, entries: Sequence[Entry]) -> Stored:
    sample, added = storing.store_texts(db, participant_id, entries, study=study_id)
    return Stored(id=sample.id, added=added)


def _save_labels(db: Db, study_id: str, participant_id: str, labels: Sequence[Label]) -> None:
    zone = participants.profile(db, participant_id).time_zone
    saved = db.scalars(select(LabelRow).filter_by(participant_id=participant_id, study_id=study_id))
    rows = {(row.task, row.scope): row for row in saved}
    usable = usable_samples(study_id).filter_by(participant_id=participant_id).with_only_columns(SampleRow.id)
    own = set(db.scalars(usable)) if any(label.sample_id for label in labels) else set()
    for label in labels:
        if label.sample_id and label.sample_id not in own:
            raise Refusal(Code.NOT_FOUND, "A label names a sample that this person does not have in this study.")
        day = local(label.recorded_at, zone).date() if label.recorded_at and not label.sample_id else None
        scope = str(label.sample_id or day or "")
        new = LabelRow(
            id=new_id("lab"),
            participant_id=participant_id,
            study_id=study_id,
            task=label.task,
            sample_id=label.sample_id,
            day=day,
            scope=scope,
        )
        db.seal(rows.setdefault((label.task, scope), new), Value(**label.model_dump(include=set(Value.model_fields))))


def _holding(db: Db, study_id: str, sha256: str, part: VoiceForm) -> SampleRow | None:
    digest = storing.digest(db, storing.describe(sha256, part))
    return db.scalar(select(SampleRow).filter_by(study=study_id, digest=digest, removal=None).limit(1))


def _is_member(db: Db, study_id: str, participant_id: str) -> bool:
    return db.scalar(select(MemberRow.id).filter_by(study_id=study_id, participant_id=participant_id)) is not None


def _refuse_if_withdrawn(consent: ConsentRow | None) -> None:
    if consent and consent.withdrawn_at:
        raise Refusal(
            Code.CONSENT_WITHDRAWN, "This person has withdrawn from training. Only a clinician can undo that."
        )


def _show(db: Db, row: StudyRow) -> Study:
    kinds = select(SampleRow.kind, func.count()).filter_by(study=row.id, removal=None).group_by(SampleRow.kind)
    counts = dict(db.execute(kinds).all())
    tasks = select(LabelRow.task, func.count()).filter_by(study_id=row.id).group_by(LabelRow.task)
    return Study(
        id=row.id,
        created_at=row.created_at,
        participants=db.scalar(select(func.count()).where(MemberRow.study_id == row.id)) or 0,
        recordings=counts.get(SampleKind.RECORDING, 0),
        text_batches=counts.get(SampleKind.TEXT, 0),
        labels=dict(db.execute(tasks).all()),
    )
