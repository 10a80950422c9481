"""Everything else that a user calls, at the usual size and at ten times it, on a running service.

usage: python -m benchmarks.calls DATA [study|person|listening|commands]...

Times are wall-clock, so run it on an idle machine. The console's pages need Chromium.
"""

import csv
import io
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.features import read
from benchmarks.service import prepare, service, timed
from models.speech.signal import RATE
from tests.app.console.browsing import FLAGS, Tab
from tests.clinic import entries
from tests.deployment import Deployment
from tests.recordings import encode
from tests.servers import program

SECONDS: defaultdict[str, list[float]] = defaultdict(list)
"""For each kind of work, at each size."""


@contextmanager
def once(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    SECONDS[name].append(time.perf_counter() - start)


def typical(name: str, work: Callable[[], object]) -> None:
    SECONDS[name].append(statistics.median(timed(work, 3)))


def get(running: Deployment, routes: list[str], **ids: str) -> None:
    for route in routes:
        typical(f"GET {route}", lambda route=route: running.http.get(f"/v1/{route.format(**ids)}").raise_for_status())


def browse(running: Deployment, pages: list[str], **ids: str) -> None:
    """From a change of address until the page is drawn."""
    with sync_playwright() as playwright:
        tab = Tab(playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS).new_page(), running.url)
        tab.sign_in(running.key)
        for page in pages:
            tab.open("nowhere")
            tab.shows("Nothing here")
            with once(f"console {page}"):
                tab.open(page.format(**ids))
                tab.page.wait_for_function(
                    "() => document.querySelector('main:not([inert]) h1')?.textContent.startsWith('Nothing') === false"
                )
        assert not tab.errors + tab.refusals


def study(running: Deployment, data: Path, times: int) -> None:
    """The 500 people of phq-text, or ten copies of each."""
    with (data / "phq-text" / "study.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    name, sheet = f"times-{times}", io.StringIO()
    writer = csv.DictWriter(sheet, rows[0])
    writer.writeheader()
    writer.writerows(row | {"participant": f"{name}-{n}-{row['participant']}"} for n in range(times) for row in rows)
    (running.folder / "study.csv").write_text(sheet.getvalue(), encoding="utf-8")
    command = "import", "study.csv", "--study", name, "--task", "depression", "--consent-basis", "public"
    for title, options in (("import --dry-run", ["--dry-run"]), ("import", []), ("import again", [])):
        with once(f"moodcue {title}"):
            running.run(*command, *options)
    with once("POST training-runs"):
        run = running.start_run(study=name, methods=["empath"], folds=5)
    with once("that run, of `empath` in five folds"):
        run = running.finished("training-runs", run)
    ids = {"run": run["id"], "model": run["results"][0]["model_id"], "study": name}
    parts = ("", "/report", "/report.html", "/predictions", "/predictions.csv")
    get(running, [f"training-runs/{{run}}{part}" for part in parts], **ids)
    get(running, ["training-runs", "models", "models/{model}", "studies", "studies/{study}"], **ids)
    get(running, ["participants", "participants?search=zz", "audit-events"])
    browse(running, ["people", "runs", "runs/{run}", "reports/{run}", "models", "models/{model}", "clinic"], **ids)
    for command in (["backup", name], ["audit", "verify"], ["master-key", "rotate"]):
        with once(f"moodcue {command[0]}"):
            running.run(*command)
    with once("erasure of someone in that run"):
        erasure = running.call("DELETE", f"participants/{name}-0-{rows[0]['participant']}")
        [retraining] = running.finished("erasures", erasure)["receipt"]["retraining_runs"]
    with once("PUT training-runs/{run}/cancellation"):
        running.call("PUT", f"training-runs/{retraining}/cancellation")


def person(running: Deployment, data: Path, times: int) -> None:
    """Someone with 10 recordings, 170 entries and 10 questionnaires, or ten times as many."""
    running.admit(name := f"has-{times}")
    running.result(running.send("p1"))  # loads the encoder
    for _ in range(10 * times):
        sample = running.upload(name)
        form = running.call("POST", f"participants/{name}/questionnaires", json={"instrument": "phq9", "total": 5})
    running.finished("samples", sample)
    with once("their entries, from POST to result"):
        result = running.result(running.send(name, [entry for seed in range(10 * times) for entry in entries(seed)]))
    with once("one more entry"):
        running.result(running.send(name, [{"text": "One more message, on top of all of those before it."}]))
    ids = {"person": name, "sample": sample["id"], "batch": result["sample_id"], "result": result["id"]}
    parts = ("", "/samples", "/assessments", "/questionnaires", "/trend", "/export")
    get(running, [f"participants/{{person}}{part}" for part in parts], **ids)
    get(running, ["samples/{sample}", "samples/{sample}/audio", "samples/{batch}/entries"], **ids)
    get(running, ["assessments/{result}", "assessments/{result}/fhir"], **ids)
    get(running, ["questionnaires/{form}", "questionnaires/{form}/fhir"], form=form["id"])
    pages = ["people/{person}", "people/{person}/results", "people/{person}/trend", "samples/{sample}"]
    browse(running, [*pages, "results/{result}"], **ids)
    with once("rescoring a recording"):
        running.result(running.call("POST", f"samples/{sample['id']}/assessments", json={}))
    with once("voiding it"):
        running.call("DELETE", f"samples/{sample['id']}")
    with once("their erasure"):
        running.finished("erasures", running.call("DELETE", f"participants/{name}"))


def listening(running: Deployment, data: Path, times: int) -> None:
    """Three minutes of one reading, and thirty seconds of it for a transcript, or ten times as much."""
    reading = read(min((data / "readings").iterdir()))

    def score(seconds: int, **form: object) -> None:
        sample = running.upload(name, encode(np.resize(reading, seconds * RATE)), **form)
        [own] = [one for one in sample["assessments"] if one["kind"] == "recording"]
        assert running.finished("assessments", own)["score"] is not None
        if sample["transcript_id"]:
            running.finished("samples", {"id": sample["transcript_id"]})
            assert running.get(f"samples/{sample['transcript_id']}/entries")["items"]

    running.admit(name := f"speaks-{times}")
    score(15, ranges="0-15", transcribe=True)  # loads every network
    with once("a recording, with the check for a second voice"):
        score(180 * times)
    with once("a transcript"):
        score(30 * times, transcribe=True)
    with once("enrolling a voice"):
        files = {"file": encode(np.resize(reading, 20 * times * RATE))}
        voice = running.finished("samples", running.call("POST", f"participants/{name}/voice", files=files))
    assert not voice["reason"]
    with once("a recording, under that enrolment"):
        score(180 * times)


def commands(running: Deployment, data: Path, times: int) -> None:
    """How long each takes to start, which has no size."""
    if times == 1:
        (running.folder / "short.wav").write_bytes(encode(read(min((data / "readings").iterdir()))[: 15 * RATE]))
        for command in ("--help", "keys list", "master-key generate", "score short.wav --participant p1"):
            typical(f"moodcue {command}", partial(running.run, *command.split()))
        running.stop("serve")
        with once("moodcue serve, until it answers"):
            running.start("serve")
        with once("and until its first result"):
            running.result(running.upload())


GROUPS = {group.__name__: group for group in (study, person, listening, commands)}


def main(data: Path, names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, service(prepare(Path(folder)), scoring_workers=1) as running:
        running.patience_s = 3000
        running.http.timeout = 3600
        for name in names or GROUPS:
            SECONDS.clear()
            for times in (1, 10):
                GROUPS[name](running, data, times)
            print(f"\n{GROUPS[name].__doc__}")
            for work, seconds in SECONDS.items():
                print(f"{work:50}", *(f"{each:8.3f} s" for each in seconds), flush=True)
        print("\nEvery other request that changes something: the median and the longest.")
        changes = defaultdict(list)
        for event in running.events("request"):
            if not event["operation"].startswith(("read", "list", "check_liveness", "open", "export", "download")):
                changes[event["operation"]].append(event["ms"] / 1000)
        for operation, seconds in changes.items():
            print(f"{operation:50} {statistics.median(seconds):8.3f} s {max(seconds):8.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
