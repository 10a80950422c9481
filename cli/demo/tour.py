"""The demo's story, told through the public API alone."""

from pathlib import Path
from typing import Any

from cli.calls import await_run, await_sample
from cli.client import Client
from cli.demo import speech, text
from cli.results import print_run, print_sample
from cli.terminal import out

_PEOPLE = 24
_SECONDS = 18
_TENSE = (5.0, 14.0)


def run(client: Client, recording: Path) -> None:
    """Leaves a recording to try at the given path."""
    out.print(
        f"This is a demo: {_PEOPLE} generated people, half with a planted signal. It says nothing of real accuracy."
    )
    client.call("PUT", "studies", "demo")
    for number in range(_PEOPLE):
        _enrol(client, number)
    runs = [
        client.call("POST", "training-runs", json={"study": "demo", "folds": 4, "task": task, "methods": methods})
        for task, methods in (("state_anxiety", ["nn2vec-blstm-mil", "encoder-mil"]), ("depression", ["call"]))
    ]
    for started in runs:
        finished = await_run(client, started)
        out.print(f"\n{finished['task']} from {finished['kind']}, on held-out people:")
        print_run(finished)
        promotion = {"reason": "The demo.", "unvalidated": True}
        client.call("POST", "models", finished["results"][0]["model_id"], "promotions", json=promotion)

    visitor = ("participants", "visitor")
    client.call("PUT", *visitor, json={})
    client.call("PUT", *visitor, "consents", "screening", json={"basis": "a generated person"})
    for stretch, story in ((None, "calm throughout"), ((12.0, 22.0), "tense from 12 to 22 s")):
        recording.write_bytes(speech.recording(_PEOPLE, 30, seed=_PEOPLE, stretch=stretch))
        out.print(f"\nA new person's recording, {story}:")
        print_sample(
            await_sample(client, client.call("POST", *visitor, "recordings", files={"file": recording.read_bytes()}))
        )
    out.print("\nA week of their messages, low at night:")
    print_sample(await_sample(client, client.call("POST", *visitor, "texts", json=_entries(True, _PEOPLE))))


def _enrol(client: Client, number: int) -> None:
    # Voices alternate between female and male, so labels go in pairs to keep the two apart.
    positive = number % 4 >= 2
    member = ("studies", "demo", "participants", f"demo-{number + 1:02}")
    client.call("PUT", *member, json={"consent_basis": "a generated person", "sex": "male" if number % 2 else "female"})
    audio = speech.recording(number, _SECONDS, seed=number, stretch=_TENSE if positive else None)
    client.call("POST", *member, "recordings", files={"file": audio})
    client.call("POST", *member, "texts", json=_entries(positive, number))
    labels = [{"task": task, "label": int(positive)} for task in ("state_anxiety", "depression")]
    client.call("PATCH", *member, "labels", json={"labels": labels})


def _entries(positive: bool, seed: int) -> dict[str, Any]:
    return {"entries": [entry.model_dump(mode="json") for entry in text.entries(positive=positive, seed=seed)]}
