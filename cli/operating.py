"""The commands that work on this machine's installation directly, and need no API key."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from app.access.roles import Role
from cli.terminal import Failure, err, out, print_table, progress_bar

commands = typer.Typer(rich_help_panel="On the server")
keys = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)
master_key = typer.Typer(help="Generate and rotate the master key.", no_args_is_help=True)
audit = typer.Typer(help="Check the audit trail.", no_args_is_help=True)
commands.add_typer(keys, name="keys")
commands.add_typer(master_key, name="master-key")
commands.add_typer(audit, name="audit")

Folder = Annotated[Path, typer.Argument(file_okay=False, resolve_path=True)]


@commands.command()
def serve(port: int = 8000, host: str = "127.0.0.1") -> None:
    """Serve the API. With no broker set, also run its workers."""
    from app import logs
    from cli.local import listen_on, opened
    from cli.serving import serving, stoppable, until_stopped

    logs.configure()
    with stoppable(), opened() as installation, listen_on(host, port) as listener, serving(installation, listener):
        logs.info("serving", url=f"http://{host}:{listener.getsockname()[1]}")
        until_stopped()


@commands.command()
def worker() -> None:
    """Run Celery workers for every queue."""
    from app import logs
    from cli.local import opened
    from cli.serving import stoppable, until_stopped
    from workers.supervisor import supervising

    logs.configure()
    with stoppable(), opened() as installation:
        if installation.broker is None:
            raise Failure("Set MOODCUE_BROKER_URL. Without a broker, `moodcue serve` runs its own workers.")
        with supervising(installation):
            until_stopped()


@keys.command("create")
def create_key(
    role: Annotated[Role, typer.Option()],
    name: Annotated[str, typer.Option(help="Who or what will use it.")],
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long until it expires.")] = 365,
) -> None:
    """Print a new API key. It cannot be shown again."""
    from app.access import service
    from app.audit.service import record
    from cli.local import opened

    with opened() as installation, installation.writing() as db:
        key_id, secret = service.create_key(db, name, role, timedelta(days))
        record(db, "operator", "create_api_key", subject=key_id)
    print(secret)


@keys.command("list")
def list_keys() -> None:
    """List API keys."""
    from app.access import service
    from app.paging import Paging
    from cli.local import opened

    with opened() as installation, installation.reading() as db:
        found = service.list_keys(db, Paging(limit=10_000)).items
    rows = (
        [key.id, key.name, key.role, key.expires_at.date(), key.revoked_at and key.revoked_at.date()] for key in found
    )
    print_table(["id", "name", "role", "expires", "revoked"], rows)


@keys.command("revoke")
def revoke_key(key_id: str) -> None:
    """Refuse a key from now on."""
    from app.access import service
    from app.audit.service import record
    from cli.local import opened

    with opened() as installation, installation.writing() as db:
        service.revoke_key(db, key_id)
        record(db, "operator", "revoke_api_key", subject=key_id)
    out.print("Revoked.")


@master_key.command("generate")
def generate_master_key() -> None:
    """Print a value for MOODCUE_MASTER_KEY."""
    from app.vault.master import MasterKey

    print(MasterKey.generate())


@master_key.command("rotate")
def rotate_master_key() -> None:
    """Wrap every data key with a new master key."""
    from app.audit.service import record
    from app.operations.rotation import rotate
    from cli.local import opened

    with opened() as installation:
        count = rotate(installation)
        with installation.writing() as db:
            record(db, "operator", "rotate_master_key")
    file = installation.keyring.master.file
    out.print(f"Wrapped {count} keys anew. " + (f"Back up {file} again." if file else "Now drop the old master key."))


@audit.command("verify")
def verify_audit() -> None:
    """Check that no event was changed, added or removed."""
    from app.audit.service import Tampered, verify
    from cli.local import opened

    with opened() as installation, installation.reading() as db:
        try:
            out.print(f"The audit trail is intact: {verify(db)} events.")
        except Tampered as error:
            raise Failure(str(error)) from None


@commands.command()
def adapt(
    encoder: Annotated[str, typer.Argument(help="A masked language model, by hub id or folder.")],
    corpus: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Public UTF-8 text, a passage a line.")],
    destination: Folder,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    seed: int = 0,
) -> None:
    """Adapt a text encoder to a corpus, and write it to a folder that a method's `encoder` can name."""
    from models.baselines.text import adaptation
    from models.pretrained import Unavailable

    with progress_bar("Adapting") as update:
        try:
            adaptation.adapt(
                encoder, corpus, destination, epochs=epochs, seed=seed, progress=lambda share: update(share, encoder)
            )
        except (ValueError, OSError, Unavailable) as error:
            raise Failure(str(error)) from None
    out.print(f"Name it in a method as encoder={destination}")


@commands.command()
def backup(folder: Folder) -> None:
    """Copy the database and the blobs to a new folder, while the service runs."""
    from app.audit.service import record
    from cli.backups import back_up
    from cli.local import opened

    with opened() as installation:
        with installation.writing() as db:
            record(db, "operator", "backup")
        out.print(f"Backed up the database and {back_up(installation, folder)} files.")
    err.print("It holds no keys. Back up the key store and the master key apart: nothing can be read without them.")


@commands.command()
def restore(folder: Folder) -> None:
    """Fill an empty database and the blobs from a backup, and apply later erasures again."""
    from cli import backups
    from cli.local import opened

    with opened(unlock=False) as installation:
        out.print(f"Restored. Erasures since the backup, applied again: {backups.restore(installation, folder)}.")


@commands.command()
def move(
    database_url: Annotated[str, typer.Option(help="An empty Postgres database.")],
    blob_url: Annotated[str, typer.Option(help="An empty bucket.")],
    keys_url: Annotated[str, typer.Option(help="Another empty bucket.")],
) -> None:
    """Copy this installation to other servers. Stop the service first."""
    from cli import backups
    from cli.local import opened

    with opened() as source:
        there = {"database_url": database_url, "blob_url": blob_url, "keys_url": keys_url}
        with opened(source.settings.model_copy(update=there), unlock=False) as target:
            backups.move(source, target)
    out.print(
        "Copied. Set these three URLs and the same master key on every machine. Once the service runs there, "
        "delete the old key store: an erasure will not reach it."
    )
