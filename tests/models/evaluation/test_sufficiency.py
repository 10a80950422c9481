import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from models.evaluation.sufficiency import shortfalls
from models.examples import Example
from models.tasks import Task
from tests.models.evaluation.studies import held_out, report_on, screening


def people(labels):
    return [Example(f"e{n}", f"p{n}", label) for n, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("examples", "task", "folds", "lack"),
    [
        ([], Task.MOOD, "louo", "no usable examples"),
        ([Example(f"e{n}", "p", n) for n in range(50)], Task.MOOD, "louo", "from 1 person and needs 8"),
        (people([40] * 9), Task.MOOD, 3, "Every rating in the study is the same"),
        (people([0] * 20 + [1] * 3), Task.DEPRESSION, "louo", "positive examples from 3 people and needs 4"),
        (people([1] * 20), Task.DEPRESSION, 5, "negative examples from 0 people"),
        (people([0, 1] * 5), Task.DEPRESSION, 11, "10 people cannot be split into 11 folds"),
        (people([0, 1] * 5), Task.DEPRESSION, 0, "cannot be split into 0 folds"),
        (people([0] * 9 + [1] * 4), Task.DEPRESSION, 2, "would learn positive examples from 2 people"),
    ],
)
def test_a_small_study_is_told_what_it_lacks(examples, task, folds, lack):
    [found] = shortfalls(examples, task, folds)
    assert lack in found


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(8, 12), st.floats(0.3, 0.7), st.sampled_from([2, 3, 4, 8, "louo"]))
def test_a_study_that_lacks_nothing_can_be_evaluated(size, prevalence, folds):
    examples = screening(size, signal=2, prevalence=prevalence)
    assume(not shortfalls(examples, Task.DEPRESSION, folds))
    assert report_on(examples, held_out(examples, folds=folds)).methods[0].metrics.auroc is not None
