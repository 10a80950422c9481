"""Each module measures figures that docs/figures.md gives."""

import models  # noqa: F401 (turns ONNX Runtime's telemetry off for the baselines too)
