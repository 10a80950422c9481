"""The commands that train, promote and score through the HTTP API."""

from pathlib import Path
from typing import Annotated, Any

import typer

from cli.client import Client
from cli.terminal import AsJson, Failure, out, print_json, print_table, progress_bar
from models.tasks import Kind, Task

commands = typer.Typer(rich_help_panel="Through the API")


@commands.command()
def train(
    study: Annotated[str, typer.Option()],
    task: Annotated[Task, typer.Option()],
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:KEY=VALUE,...]", help="Repeatable. With none, the paper's and the strongest."),
    ] = None,
    preset: Annotated[str | None, typer.Option(help="The methods of one of the papers' tables.")] = None,
    folds: Annotated[str, typer.Option(metavar="louo|K", help="Leave one user out, or K folds of people.")] = "louo",
    seed: int = 0,
    seeds: Annotated[int, typer.Option(help="Average the figures over this many seeds.")] = 1,
    grid: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B,...", help="Repeatable. Try each method that has KEY with each value."),
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Where a study has both. Recordings by default.")] = None,
    cutoff: Annotated[float | None, typer.Option(help="The lowest positive total.")] = None,
    negative_up_to: Annotated[float | None, typer.Option(help="Leave out totals between this and the cut-off.")] = None,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the HTML report here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Evaluate methods on a study's held-out people, and fit a model of each."""
    client = Client.from_environment()
    request = {
        "study": study,
        "task": task,
        "methods": [_parse_method(text) for text in method or []],
        "grid": {name: values.split(",") for name, values in map(_parse_option, grid or [])},
        "preset": preset,
        "kind": kind,
        "folds": folds,
        "seed": seed,
        "seeds": seeds,
        "cutoff": cutoff,
        "negative_up_to": negative_up_to,
    }
    run = await_run(client, client.call("POST", "training-runs", json=request))
    print_json(run) if as_json else print_run(run)
    if report:
        report.write_bytes(client.request("GET", "training-runs", run["id"], "report.html").content)


@commands.command()
def promote(
    model_id: str,
    reason: Annotated[str, typer.Option(help="Kept with the promotion.")],
    unvalidated: Annotated[bool, typer.Option("--unvalidated", help="Even if it failed the gate.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a model the active one for its task."""
    body = {"reason": reason, "unvalidated": unvalidated}
    _print_promotion(Client.from_environment().call("POST", "models", model_id, "promotions", json=body), as_json)


@commands.command()
def rollback(model_id: str, as_json: AsJson = False) -> None:
    """Replace an active model by the one that was active before it."""
    _print_promotion(Client.from_environment().call("POST", "models", model_id, "rollback"), as_json)


@commands.command()
def score(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A recording.")],
    participant: Annotated[str, typer.Option(help="Their consent to screening must be on record.")],
    task: Annotated[
        list[Task] | None, typer.Option(help="Repeatable. With none, each that has an active model.")
    ] = None,
    channel: Annotated[int | None, typer.Option(help="The channel that holds the person: 0 is the left.")] = None,
    ranges: Annotated[str | None, typer.Option(metavar="0-12.5,31-95", help="When only the person speaks.")] = None,
    transcribe: Annotated[bool, typer.Option("--transcribe", help="Also assess the words.")] = False,
    as_json: AsJson = False,
) -> None:
    """Send a recording and wait for its results."""
    client = Client.from_environment()
    form = {"task": [one.value for one in task or []], "channel": channel, "ranges": ranges, "transcribe": transcribe}
    with file.open("rb") as audio:
        sample = client.call(
            "POST", "participants", participant, "recordings", data=form, files={"file": ("file", audio)}
        )
    sample = await_sample(client, sample)
    print_json(sample) if as_json else print_sample(sample)


def await_run(client: Client, run: dict[str, Any]) -> dict[str, Any]:
    with progress_bar(f"Training {run['id']}") as update:

        def watch(run: dict[str, Any]) -> None:
            left = "" if run["seconds_left"] is None else f", about {run['seconds_left']:.0f} s left"
            update(run["progress"], f"{run['stage']}{left}")

        run = dict(client.finished("training-runs", run["id"], watch=watch))
    if failure := run["failure"]:
        raise Failure(f"{failure['detail']} ({failure['code']})")
    return run


def await_sample(client: Client, sample: dict[str, Any]) -> dict[str, Any]:
    if sample["transcript_id"]:
        client.finished("samples", sample["transcript_id"])
    finished: dict[str, Any] = client.finished("samples", sample["id"])
    return finished


def print_run(run: dict[str, Any]) -> None:
    names = ["mae", "r"] if Task(run["task"]).is_rating else ["auroc", "f1", "abstained"]
    print_table(
        ["method", "model", *(f"{name} (95% interval)" for name in names), "gate", "time", "memory"],
        (
            [
                result["title"],
                result["model_id"],
                *(_estimate(result["metrics"][name]) for name in names),
                "passed" if result["passes_gate"] else "failed",
                f"{result['seconds']:.0f} s",
                f"{result['peak_mb']:.0f} MB",
            ]
            for result in run["results"]
        ),
    )
    for method in run["skipped"]:
        out.print("Not run: {title}. {detail}".format(**method))
    for finding in run["results"][0]["findings"]:
        if finding["verdict"] == "failed":
            out.print(finding["detail"])


def print_sample(sample: dict[str, Any]) -> None:
    if audio := sample["audio"]:
        out.print(f"{audio['duration_s']:.1f} s of audio, {audio['speech_s']:.1f} s of speech.")
    if not sample["assessments"]:
        out.print(sample["detail"] or "No task has an active model, so nothing was assessed. The sample is kept.")
        return
    print_table(
        ["task", "from", "outcome", "score", "probability", "highest", "why"],
        (
            [
                one["task"],
                one["kind"],
                one["outcome"],
                _number(one["score"]),
                _probability(one),
                _peak(one),
                one["detail"],
            ]
            for one in sample["assessments"]
        ),
    )
    out.print(max((one["notice"] for one in sample["assessments"]), key=len))


def _parse_method(text: str) -> dict[str, str]:
    name, _, options = text.partition(":")
    return {**dict(map(_parse_option, filter(None, options.split(",")))), "method": name}


def _parse_option(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise Failure(f"Write an option as KEY=VALUE, not {text!r}.")
    return name.strip(), value.strip()


def _print_promotion(promotion: dict[str, Any], as_json: bool) -> None:
    said = "{model_id} is now the active model for {task}, from {kind}.".format(**promotion)
    print_json(promotion) if as_json else out.print(said)


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _estimate(estimate: dict[str, float] | None) -> str:
    return "{value:.3f} ({low:.2f} to {high:.2f})".format(**estimate) if estimate else ""


def _probability(assessment: dict[str, Any]) -> str:
    if assessment["probability"] is None:
        return ""
    return "{probability:.0%} at a prevalence of {prevalence:.0%}".format(**assessment)


def _peak(assessment: dict[str, Any]) -> str:
    scored = [part for part in assessment["segments"] + assessment["contexts"] if part["score"] is not None]
    if not scored:
        return ""
    top = max(scored, key=lambda part: part["score"])
    return str(top.get("name") or "{start_s:.1f} to {end_s:.1f} s".format(**top))
