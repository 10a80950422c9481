"""`moodcue adapt`."""

from pathlib import Path
from typing import Annotated

import typer

from cli.terminal import Failure, Folder, out, progress_bar


def adapt(
    encoder: Annotated[str, typer.Argument(help="A masked language model, by hub id or folder.")],
    corpus: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Public UTF-8 text, a passage a line.")],
    destination: Folder,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    seed: int = 0,
) -> None:
    """Adapt a text encoder to a corpus, and write it to a folder that a method's `encoder` can name."""
    from models.baselines.text import adaptation
    from models.pretrained import Unavailable

    with progress_bar("Adapting") as update:
        try:
            adaptation.adapt(
                encoder, corpus, destination, epochs=epochs, seed=seed, progress=lambda share: update(share, encoder)
            )
        except (ValueError, OSError, Unavailable) as error:
            raise Failure(str(error)) from None
    out.print(f"Name it in a method as encoder={destination}")
