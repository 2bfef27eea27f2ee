"""Which rows a model learns from, and which it is scored on."""

from misstep.pipelines.splits.variants import problem_groups

__all__ = ["problem_groups"]
