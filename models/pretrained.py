"""Pretrained models, named by a Hugging Face id or a folder."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from huggingface_hub import constants, snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils.tqdm import disable_progress_bars

# Weights, configuration and tokenisers: no pickle, no code, and none of the exports that sit in subfolders.
_FILES: dict[str, Any] = {
    "allow_patterns": ["*.safetensors", "*.json", "*.txt", "*.model"],
    "ignore_patterns": ["*/*"],
}


class Unavailable(Exception):
    """A pretrained model cannot be had. The message says which one, and what to do."""


def resolve(name: str) -> Path:
    """The folder that holds a model. Only its first use opens a connection."""
    folder = Path(name) if Path(name).is_dir() else _snapshot(name)
    if not _is_whole(folder):
        raise Unavailable(
            f"The pretrained model {name!r} lacks config.json or safetensors weights, and both are needed. "
            "Name another, or save this one to a folder with `save_pretrained`."
        )
    return folder


def load(loader: Any, name: str, **options: Any) -> Any:
    """`loader.from_pretrained` for a class of transformers: offline, quiet, and running none of the model's code."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    folder = resolve(name)
    try:
        return loader.from_pretrained(folder, local_files_only=True, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise Unavailable(
            f"The pretrained model {name!r} does not load as {loader.__name__}. Name a model of that kind."
        ) from error


def revision(name: str) -> str:
    """Changes whenever the model's files do, so that one version's cached features never pass for another's."""
    folder = resolve(name)
    if folder != Path(name):
        return folder.name[:16]  # A snapshot's folder is named for its commit.
    files = sorted(path for pattern in _FILES["allow_patterns"] for path in folder.glob(pattern))
    return hashlib.sha256(b"".join(_digest(path, path.stat().st_mtime_ns) for path in files)).hexdigest()[:16]


@cache
def _digest(path: Path, _modified: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def _snapshot(name: str) -> Path:
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        with suppress(LocalEntryNotFoundError):
            # The cache is shared, and another program may have fetched only a tokeniser or pickled weights.
            if _is_whole(cached := Path(snapshot_download(name, local_files_only=True, **_FILES))):
                return cached
        with disable_progress_bars():
            return Path(snapshot_download(name, **_FILES))
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's, and the disk's.
        raise Unavailable(
            f"The pretrained model {name!r} is not a folder, is not cached, and could not be downloaded "
            f"({type(error).__name__}). Check the name and the connection to Hugging Face, or name a folder."
        ) from error
