import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from models.evaluation.page import Cost, render
from models.evaluation.plots import Axis
from models.evaluation.report_schema import Sweep, SweepPoint
from models.examples import Covariates
from models.results import HeldOut
from models.tasks import Task
from tests.models.evaluation.studies import held_out, ratings, report_on, screening

STUDY = screening(30, signal=4, heard=0)


def page(report, **changes):
    return render(report, **{"prevalence": None, "predictions_csv": ""} | changes)


def test_the_page_holds_its_charts_and_predictions_and_fetches_nothing():
    html = page(report_on(STUDY, active=held_out(STUDY, seed=1)), predictions_csv='participant\n"Zoë <1>"\n')
    [download] = [link for link in re.findall(r'(?:href|src)="([^"]*)"', html) if not link.startswith("#")]
    assert b64decode(download.removeprefix("data:text/csv;charset=utf-8;base64,")).decode().endswith('"Zoë <1>"\n')
    assert html.count("<svg") == 4
    assert "encoder-mil passes the gate" in html
    assert "neither is clearly the better" in html
    assert not re.search(r"<script|url\(|@import", html)


def test_the_summary_names_the_confound():
    summary = page(report_on(screening(60, signal=0, sex=0.85))).split("</section>")[0]
    assert "does not pass the gate" in summary
    assert "Sex alone predicts the label" in summary


def test_a_studys_own_words_stay_text():
    markup = '"><img src=x>'
    report = report_on([replace(each, covariates=Covariates(site=markup)) for each in STUDY], left_out={markup: 1})
    point = SweepPoint(setting="<img>", figure=report.methods[0].metrics.auroc)
    report.sweeps = [Sweep(title=markup, option=markup, points=[point, point])]
    report.methods[0].title = report.methods[0].spec["encoder"] = markup
    html = page(report)
    assert "<img" not in html
    assert "Site: &#34;&gt;&lt;img src=x&gt;" in html


def test_the_page_shows_the_readers_prevalence_and_each_cost():
    html = page(
        report_on(STUDY, held_out(STUDY), held_out(STUDY)), prevalence=0.125, costs=[Cost(1, 1), Cost(1234, 560)]
    )
    assert "12.5% (chosen)" in html
    assert "1,234 s" in html


def test_a_rating_has_its_own_figures():
    html = page(report_on(ratings(20, signal=20), task=Task.MOOD))
    assert "Interval coverage" in html
    assert "AUROC" not in html


def test_a_run_that_scored_nothing_still_has_a_page():
    refused = [HeldOut(example_id=example.id, outcome="not_assessed", reason="noisy") for example in STUDY]
    assert "Too few held-out examples got a score" in page(report_on(STUDY, refused))


@settings(derandomize=True)
@given(st.floats(1e-3, 1e7))
def test_an_axis_covers_its_data_in_a_few_steps(highest):
    axis = Axis.up_to("", highest)
    assert 0.5 < axis.share(highest) < 1 + 1e-6
    assert 3 <= len(axis.ticks) <= 6


def test_what_the_api_imports_loads_no_machine_learning_library():
    code = "import sys; from models.evaluation import page, splits, sufficiency; print(*sys.modules)"
    root = Path(__file__).parents[3]
    loaded = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True, check=True).stdout
    assert not {"scipy", "sklearn", "torch"} & set(loaded.split())
