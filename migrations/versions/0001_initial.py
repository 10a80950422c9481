"""Every table."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("role", sa.String(32), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name="api_keys_pk"),
        sa.UniqueConstraint("digest", name="api_keys_digest_uq"),
    )
    op.create_table(
        "audit_events",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=True),
        sa.Column("participant_ref", sa.String(), nullable=True),
        sa.Column("link", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="audit_events_pk"),
    )
    op.create_index("audit_events_participant_ref_id_ix", "audit_events", ["participant_ref", "id"])
    op.create_table(
        "audit_head",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("length", sa.BigInteger(), nullable=False),
        sa.Column("link", sa.String(), nullable=False),
        sa.Column("proof", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="audit_head_pk"),
    )
    op.create_table(
        "clinic",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="clinic_pk"),
    )
    op.create_table(
        "erasures",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_ref", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=True),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("receipt", sa.JSON(), nullable=True),
        sa.Column("requested_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name="erasures_pk"),
        sa.UniqueConstraint("participant_ref", name="erasures_participant_ref_uq"),
    )
    op.create_table(
        "idempotent_attempts",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("held_until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("owner", sa.String(), nullable=True),
        sa.Column("answer", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="idempotent_attempts_pk"),
    )
    op.create_index("idempotent_attempts_held_until_ix", "idempotent_attempts", ["held_until"])
    op.create_index("idempotent_attempts_owner_ix", "idempotent_attempts", ["owner"])
    op.create_table(
        "identity",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("demo", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="identity_pk"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("work", sa.String(32), nullable=False),
        sa.Column("queue", sa.String(32), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("holder", sa.String(), nullable=True),
        sa.Column("fence", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="jobs_pk"),
    )
    op.create_index("jobs_queue_due_at_ix", "jobs", ["queue", "due_at"])
    op.create_index("jobs_subject_ix", "jobs", ["subject"])
    op.create_table(
        "participants",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("erasing", sa.Boolean(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="participants_pk"),
    )
    op.create_table(
        "studies",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="studies_pk"),
    )
    op.create_table(
        "webhook_hosts",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="webhook_hosts_pk"),
    )
    op.create_table(
        "webhooks",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("events", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("disabled_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("timed_out_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="webhooks_pk"),
    )
    op.create_table(
        "consents",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("purpose", sa.String(32), nullable=False),
        sa.Column("granted_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("withdrawn_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="consents_participant_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="consents_pk"),
        sa.UniqueConstraint("participant_id", "purpose", name="consents_participant_id_purpose_uq"),
    )
    op.create_table(
        "questionnaires",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="questionnaires_participant_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="questionnaires_pk"),
    )
    op.create_index("questionnaires_participant_id_day_ix", "questionnaires", ["participant_id", "day"])
    op.create_index("questionnaires_participant_id_id_ix", "questionnaires", ["participant_id", "id"])
    op.create_table(
        "samples",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("study", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("removal", sa.String(32), nullable=True),
        sa.Column("transcript_id", sa.String(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="samples_participant_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="samples_pk"),
    )
    op.create_index("samples_digest_ix", "samples", ["digest"])
    op.create_index("samples_participant_id_id_ix", "samples", ["participant_id", "id"])
    op.create_index("samples_participant_id_recorded_at_id_ix", "samples", ["participant_id", "recorded_at", "id"])
    op.create_index("samples_removal_kind_created_at_ix", "samples", ["removal", "kind", "created_at"])
    op.create_index("samples_study_ix", "samples", ["study"])
    op.create_table(
        "study_members",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("study_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="study_members_participant_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="study_members_study_id_fk"),
        sa.PrimaryKeyConstraint("id", name="study_members_pk"),
        sa.UniqueConstraint("participant_id", "study_id", name="study_members_participant_id_study_id_uq"),
    )
    op.create_index("study_members_study_id_ix", "study_members", ["study_id"])
    op.create_table(
        "training_runs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("study_id", sa.String(), nullable=False),
        sa.Column("task", sa.String(32), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("protocol", sa.JSON(), nullable=False),
        sa.Column("left_out", sa.JSON(), nullable=False),
        sa.Column("incumbent_id", sa.String(), nullable=True),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("stage", sa.String(32), nullable=False),
        sa.Column("stage_jobs", sa.Integer(), nullable=False),
        sa.Column("stage_started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("failure", sa.JSON(), nullable=True),
        sa.Column("report", sa.LargeBinary(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="training_runs_study_id_fk"),
        sa.PrimaryKeyConstraint("id", name="training_runs_pk"),
    )
    op.create_index("training_runs_status_ix", "training_runs", ["status"])
    op.create_table(
        "webhook_deliveries",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("webhook_id", sa.String(), nullable=False),
        sa.Column("event", sa.String(32), nullable=False),
        sa.Column("subject_id", sa.String(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("attempts", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("next_attempt_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["webhook_id"], ["webhooks.id"], name="webhook_deliveries_webhook_id_fk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="webhook_deliveries_pk"),
    )
    op.create_index("webhook_deliveries_created_at_ix", "webhook_deliveries", ["created_at"])
    op.create_index("webhook_deliveries_webhook_id_id_ix", "webhook_deliveries", ["webhook_id", "id"])
    op.create_index("webhook_deliveries_webhook_id_status_id_ix", "webhook_deliveries", ["webhook_id", "status", "id"])
    op.create_table(
        "entries",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("sample_id", sa.String(), nullable=False),
        sa.Column("study", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("located", sa.Boolean(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="entries_participant_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["sample_id"], ["samples.id"], name="entries_sample_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="entries_pk"),
        sa.UniqueConstraint("participant_id", "study", "digest", name="entries_participant_id_study_digest_uq"),
    )
    op.create_index("entries_participant_id_day_ix", "entries", ["participant_id", "day"])
    op.create_index("entries_sample_id_ix", "entries", ["sample_id"])
    op.create_table(
        "labels",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("study_id", sa.String(), nullable=False),
        sa.Column("task", sa.String(32), nullable=False),
        sa.Column("sample_id", sa.String(), nullable=True),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("scope", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="labels_participant_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["sample_id"], ["samples.id"], name="labels_sample_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["study_id"], ["studies.id"], name="labels_study_id_fk"),
        sa.PrimaryKeyConstraint("id", name="labels_pk"),
        sa.UniqueConstraint(
            "participant_id", "study_id", "task", "scope", name="labels_participant_id_study_id_task_scope_uq"
        ),
    )
    op.create_index("labels_sample_id_ix", "labels", ["sample_id"])
    op.create_index("labels_study_id_ix", "labels", ["study_id"])
    op.create_table(
        "models",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("task", sa.String(32), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("spec", sa.JSON(), nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("blob", sa.String(), nullable=True),
        sa.Column("skipped", sa.String(), nullable=True),
        sa.Column("sizes", sa.JSON(), nullable=True),
        sa.Column("passes_gate", sa.Boolean(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=True),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("peak_mb", sa.Double(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("delete_by", sa.DateTime(timezone=True), nullable=True),
        sa.Column("replaces", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["replaces"], ["models.id"], name="models_replaces_fk"),
        sa.ForeignKeyConstraint(["run_id"], ["training_runs.id"], name="models_run_id_fk"),
        sa.PrimaryKeyConstraint("id", name="models_pk"),
    )
    op.create_index("models_run_id_ix", "models", ["run_id"])
    op.create_table(
        "predictions",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="predictions_participant_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["training_runs.id"], name="predictions_run_id_fk"),
        sa.PrimaryKeyConstraint("id", name="predictions_pk"),
    )
    op.create_index("predictions_participant_id_ix", "predictions", ["participant_id"])
    op.create_index("predictions_run_id_ix", "predictions", ["run_id"])
    op.create_table(
        "training_examples",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="training_examples_participant_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["run_id"], ["training_runs.id"], name="training_examples_run_id_fk"),
        sa.PrimaryKeyConstraint("id", name="training_examples_pk"),
    )
    op.create_index("training_examples_participant_id_ix", "training_examples", ["participant_id"])
    op.create_index("training_examples_run_id_ix", "training_examples", ["run_id"])
    op.create_table(
        "assessments",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("participant_id", sa.String(), nullable=False),
        sa.Column("sample_id", sa.String(), nullable=False),
        sa.Column("task", sa.String(32), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("model_id", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="assessments_model_id_fk"),
        sa.ForeignKeyConstraint(
            ["participant_id"], ["participants.id"], name="assessments_participant_id_fk", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["sample_id"], ["samples.id"], name="assessments_sample_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="assessments_pk"),
    )
    op.create_index("assessments_participant_id_id_ix", "assessments", ["participant_id", "id"])
    op.create_index("assessments_participant_id_task_id_ix", "assessments", ["participant_id", "task", "id"])
    op.create_index("assessments_sample_id_ix", "assessments", ["sample_id"])
    op.create_table(
        "promotions",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("model_id", sa.String(), nullable=False),
        sa.Column("task", sa.String(32), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("undone_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["model_id"], ["models.id"], name="promotions_model_id_fk"),
        sa.PrimaryKeyConstraint("id", name="promotions_pk"),
    )
    op.create_index("promotions_task_kind_id_ix", "promotions", ["task", "kind", "id"])

    op.execute("INSERT INTO identity (id, demo) VALUES (1, false)")
    op.execute("INSERT INTO audit_head (id, length, link, proof) VALUES (1, 0, '', '')")
    op.execute("INSERT INTO clinic (id, content) VALUES (1, '{}')")
