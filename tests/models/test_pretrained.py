import socket

import pytest
from huggingface_hub import constants, hf_hub_download

from models import pretrained

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "model.safetensors").write_bytes(b"one")
    return tmp_path


def test_a_cached_model_opens_no_connection(monkeypatch):
    first = pretrained.resolve(SMALL)
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **_: attempts.append(args))
    monkeypatch.setattr(socket.socket, "send", lambda *args: attempts.append(args))
    assert pretrained.resolve(SMALL) == first
    assert not attempts


def test_a_model_of_which_only_a_part_is_cached_is_fetched(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    hf_hub_download(SMALL, "config.json")
    folder = pretrained.resolve(SMALL)
    assert folder.is_relative_to(tmp_path)
    assert (folder / "model.safetensors").is_file()


def test_a_folder_resolves_to_itself(folder):
    assert pretrained.resolve(str(folder)) == folder


def test_pickled_weights_are_refused(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(pretrained.Unavailable, match="safetensors"):
        pretrained.resolve(str(folder))


def test_a_missing_folder_is_named_in_the_error(tmp_path):
    with pytest.raises(pretrained.Unavailable, match=r"absent.*not a folder"):
        pretrained.resolve(str(tmp_path / "absent"))


def test_new_weights_in_a_folder_are_a_new_revision(folder):
    before = pretrained.revision(str(folder))
    (folder / "model.safetensors").rename(folder / "old")
    (folder / "new.safetensors").write_bytes(b"two")
    assert pretrained.revision(str(folder)) != before
