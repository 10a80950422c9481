"""What one job costs its worker."""

import ctypes
import resource
import sys
import time
from contextlib import suppress
from pathlib import Path

from app.registry.tables import ModelRow


class Meter:
    """Counts from its creation. What earlier jobs left in the process, such as a loaded encoder, is not counted."""

    def __init__(self) -> None:
        # Only on Linux: hand back freed memory, which this job could take unseen, and forget the earlier peak.
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
        self._start_s, self._start_mb = time.process_time(), _peak_mb()

    def charge(self, model: ModelRow) -> None:
        model.seconds += time.process_time() - self._start_s
        model.peak_mb = max(model.peak_mb, _peak_mb() - self._start_mb)


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
