"""The commands by which clinics train one model without pooling their text."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Annotated

import typer
from pydantic import ValidationError

from cli.options import parse_option
from cli.terminal import Failure, Folder, err, out, progress_bar
from models.tasks import Task

commands = typer.Typer(help="Train one text model together with other clinics.", no_args_is_help=True)


@commands.command()
def invite(
    folder: Folder,
    host: Annotated[str, typer.Option(help="The name or address at which the sites reach the coordinator.")],
    site: Annotated[list[str], typer.Option(help="A name for each of three or more sites.")],
    task: Annotated[Task, typer.Option()],
    port: int = 9092,
    option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Repeatable. Of the method, such as epsilon=8.")
    ] = None,
    quorum: Annotated[int | None, typer.Option(help="The fewest sites to go on with. A majority by default.")] = None,
    cutoff: Annotated[float | None, typer.Option(help="The lowest positive total.")] = None,
    negative_up_to: Annotated[float | None, typer.Option(help="Leave out totals between this and the cut-off.")] = None,
) -> None:
    """Write the plan and the keys: a folder for the coordinator, and one to send to each site."""
    from workers.federation import invitations

    try:
        plan = invitations.Plan.model_validate(
            {
                "host": host,
                "port": port,
                "sites": site,
                "quorum": len(site) // 2 + 1 if quorum is None else quorum,
                "task": task,
                "method": dict(map(parse_option, option or [])),
                "cutoff": cutoff,
                "negative_up_to": negative_up_to,
            }
        )
        invitations.invite(plan, folder)
    except ValidationError as error:
        problem = error.errors()[0]
        raise Failure(": ".join([*map(str, problem["loc"]), problem["msg"].removeprefix("Value error, ")])) from None
    except OSError as error:
        raise Failure(f"Cannot make {folder}: {error.strerror}. Name a new folder.") from None
    out.print(f"Send each site its own folder from {folder}, privately: it holds that site's key.")


@commands.command()
def coordinate(
    folder: Folder,
    listen: Annotated[str | None, typer.Option(help="The address to listen on, if not the invitations' host.")] = None,
    wait: Annotated[float, typer.Option(min=1, help="Seconds to wait for every site, before a quorum will do.")] = 3600,
    timeout: Annotated[float, typer.Option(min=1, help="Seconds of silence after which a site is lost.")] = 300,
) -> None:
    """Lead the sites through the rounds. It needs no installation, and keeps nothing."""
    with _federating():
        from cli.local import listen_on
        from workers.federation.coordinator import Coordinator
        from workers.federation.invitations import Invitation
        from workers.federation.superlink import superlink

        invitation = Invitation(folder)
        plan = invitation.plan(coordinating=True)
        with (
            listen_on(listen or plan.host, plan.port) as listener,
            superlink(invitation, plan, listener) as (grid, names),
        ):
            err.print(f"Waiting at {plan.address} for {', '.join(plan.sites)}.")
            finished = Coordinator(grid, names, plan, timeout_s=timeout, say=err.print).lead(wait_s=wait)
    out.print(f"The model went to: {', '.join(finished) or 'no site'}.")


@commands.command()
def join(
    folder: Folder,
    study: Annotated[str, typer.Option()],
    hold_out: Annotated[int, typer.Option(min=2, max=20, help="One person in this many judges the model.")] = 3,
    seed: Annotated[int, typer.Option(min=0, max=2**30, help="Chooses who is held out.")] = 0,
    wait: Annotated[float, typer.Option(min=1, help="Seconds that the coordinator may be out of reach.")] = 600,
) -> None:
    """Take part with this machine's installation, and start the run that gates the model."""
    with _federating():
        from cli.local import opened
        from models.pretrained import Unavailable
        from models.specs import title
        from workers.federation import supernode
        from workers.federation.invitations import Invitation
        from workers.federation.member import Member

        invitation = Invitation(folder)
        plan = invitation.plan(coordinating=False)
        err.print(f"Training {title(plan.method)} for {plan.task}, among {', '.join(plan.sites)}.")
        with opened() as installation:
            try:
                with progress_bar("Encoding") as update:
                    member = Member(
                        installation, plan, study, one_in=hold_out, seed=seed, progress=lambda done: update(done, study)
                    )
            except Unavailable as error:
                raise Failure(str(error)) from None
            err.print(f"Joining {plan.address}.")
            try:
                supernode.serve(invitation, plan, member.reply_to, wait_s=wait)
            finally:
                if (site := member.site) and site.noise:
                    spent = site.noise.spent(site.answered)
                    out.print(f"Privacy spent for each person: epsilon {spent:.2f} at delta {site.noise.delta:g}.")
                if member.run_id:
                    out.print(f"The service is judging the model on the held-out people, in {member.run_id}.")
    if not member.run_id:
        raise Failure("The coordinator ended the federation with no model for this site. Its own output says why.")


@contextmanager
def _federating() -> Iterator[None]:
    if not find_spec("flwr"):
        raise Failure("This needs Flower. Install `moodcue[federated]`, in an environment of its own.")
    from models.federated.rounds import Abandoned

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the others are told
    try:
        yield
    except Abandoned as error:
        raise Failure(str(error)) from None
