"""The whole service, through HTTP and the command, with real worker processes.

usage: python -m benchmarks.service DATA [scoring|workers|training|lists|upload]...

DATA holds `readings/`. Times are wall-clock, so run it on an idle machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from sqlalchemy import select

from app.assessments.schemas import Verdict
from app.assessments.tables import AssessmentRow
from app.db import new_id
from app.settings import Settings
from benchmarks.features import read
from models.speech.signal import RATE
from tests.clinic import SPEECH, TEXT, in_process
from tests.deployment import Deployment, deployed
from tests.recordings import encode


def three_minutes(data: Path, folder: Path) -> Path:
    """A WAV of one reading, repeated."""
    path = folder / "three-minutes.wav"
    path.write_bytes(encode(np.resize(read(min((data / "readings").iterdir())), 180 * RATE)))
    return path


def timed(work: Callable[[], object], repeats: int) -> list[float]:
    """The seconds of each run, after one to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times[1:]


def prepare(folder: Path) -> Path:
    """The home of an installation with an active model for speech and for text, and a person called p1."""
    with in_process(Settings(home=folder / "home")) as clinic:
        clinic.plant_study()
        for method in (SPEECH, TEXT):
            clinic.promote(clinic.train(method))
        clinic.admit("p1")
    return folder / "home"


@contextmanager
def service(home: Path, **settings: object) -> Iterator[Deployment]:
    with tempfile.TemporaryDirectory() as folder, deployed(Settings(home=home, **settings), Path(folder)) as running:
        yield running


def score(running: Deployment, recording: Path) -> None:
    assert running.result(running.upload(audio=recording.read_bytes()))["score"] is not None


def scoring(home: Path, recording: Path) -> None:
    plain = [sys.executable, "-m", "benchmarks.plain", "score", recording]
    baseline = float(subprocess.run(plain, capture_output=True, check=True).stdout)
    with service(home) as running:
        timed(partial(score, running, recording), 4)  # so that both workers are warm
        ours = min(timed(partial(score, running, recording), 3))
    print(f"3 minutes from POST to result: {ours:.3f} s against {baseline:.3f} s, {baseline / ours:.1f} times as fast")


def workers(home: Path, recording: Path) -> None:
    cores, rates = sorted(os.sched_getaffinity(0)), []
    for count in (1, 2):
        os.sched_setaffinity(0, cores[:count])  # the client, the API and the workers all inherit this
        with service(home, scoring_workers=count) as running, ThreadPoolExecutor(4) as pool:
            seconds = timed(lambda: list(pool.map(partial(score, running), [recording] * 30)), 1)[0]
        rates.append(30 / seconds * 60)
    os.sched_setaffinity(0, cores)
    one, two = rates
    print(f"3-minute recordings a minute: {one:.0f} on one core, {two:.0f} on two, {two / one:.2f} times")


def training(home: Path, recording: Path) -> None:
    with service(home) as running:
        timed(partial(score, running, recording), 4)
        idle = np.percentile(timed(partial(score, running, recording), 30), 95)
        run = running.start_run({**SPEECH, "epochs": 500}, folds="louo", seeds=10)
        while running.get(f"training-runs/{run['id']}", wait=1)["stage"] != "fitting":
            pass
        busy = np.percentile(timed(partial(score, running, recording), 30), 95)
        running.call("PUT", f"training-runs/{run['id']}/cancellation")  # refused if the run had ended
    print(f"95th percentile of scoring: {idle:.3f} s idle, {busy:.3f} s during training, {busy / idle:.2f} times")


def lists(home: Path, recording: Path) -> None:
    with service(home) as running:
        running.admit("many")
        result, held = running.result(running.upload("many")), 1
        for total in (1000, 100_000):
            with running.installation.writing() as db:
                first = db.scalars(select(AssessmentRow).filter_by(id=result["id"])).one()
                columns = {column.name: getattr(first, column.name) for column in first.__table__.columns}
                verdict = db.unseal(first, Verdict)
                for _ in range(total - held):
                    db.seal(AssessmentRow(**columns | {"id": new_id("asm")}), verdict)
            held = total
            for name, path in (("list", "participants/many/assessments"), ("read", f"assessments/{result['id']}")):
                median = statistics.median(timed(partial(running.get, path), 50))
                print(f"a {name} among {total:,} assessments: {median * 1000:.1f} ms")
        running.finished("erasures", running.call("DELETE", "participants/many"))


def upload(home: Path, recording: Path) -> None:
    with service(home) as running, tempfile.TemporaryFile() as file:
        file.truncate(2**30)
        start = time.perf_counter()
        sample = running.upload(audio=file)
        seconds = time.perf_counter() - start
        status = Path(f"/proc/{running.processes['serve'].pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0]) / 1024
        running.call("DELETE", f"samples/{sample['id']}")
    print(f"a 1 GiB upload: {seconds:.1f} s, with the API process at {peak:.0f} MB at most")


ROWS = {row.__name__: row for row in (scoring, workers, training, lists, upload)}


def main(data: Path, names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, recording = prepare(Path(folder)), three_minutes(data, Path(folder))
        for name in names or ROWS:
            ROWS[name](home, recording)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
