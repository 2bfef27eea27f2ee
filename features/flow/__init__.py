"""Flow analysis: an abstract interpreter that finds where a program would fail, and never runs it."""

from misstep.features.flow.extractor import Flow

__all__ = ["Flow"]
