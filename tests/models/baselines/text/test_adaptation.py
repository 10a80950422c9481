import numpy as np
import pytest
from typer.testing import CliRunner

from cli.main import app
from cli.terminal import Failure
from models.baselines.text.adaptation import adapt
from models.text.encoder import Encoder
from tests.models.text.studies import tiny_network

LINE = "The train to the coast leaves at six, and we will be home again before dark."


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text(f"{LINE}\n\n" * 16)
    return path


def test_an_adapted_encoder_has_learned_its_corpus_and_can_be_named(corpus, tmp_path):
    losses = adapt(tiny_network("bert"), corpus, tmp_path / "adapted", epochs=4, batch_size=4, learning_rate=0.02)
    assert np.mean(losses[-3:]) < losses[0] - 2
    before, after = Encoder(tiny_network("bert")), Encoder(str(tmp_path / "adapted"))
    assert before.key != after.key
    assert not np.allclose(before([LINE])[0]["vectors"], after([LINE])[0]["vectors"], atol=0.01)


def test_the_command_writes_an_encoder_and_says_why_it_will_not_write_another(corpus, tmp_path):
    command = ["adapt", tiny_network("bert"), str(corpus), str(tmp_path / "adapted")]
    assert "encoder=" in CliRunner().invoke(app, command).stdout
    assert Encoder(str(tmp_path / "adapted"))([LINE])[0]["vectors"].shape == (1, 32)
    with pytest.raises(Failure, match="in use"):
        CliRunner().invoke(app, command, catch_exceptions=False)


def test_a_folder_in_use_is_not_overwritten(corpus, tmp_path):
    with pytest.raises(ValueError, match="in use"):
        adapt(tiny_network("bert"), corpus, tmp_path)


@pytest.mark.parametrize(
    ("content", "message"), [(b"\n \n", "holds no text"), (b"hi", "too short"), (b"caf\xe9", "not UTF-8")]
)
def test_a_corpus_that_cannot_be_read_is_refused(corpus, tmp_path, content, message):
    corpus.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        adapt(tiny_network("bert"), corpus, tmp_path / "adapted")
