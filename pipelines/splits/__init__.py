"""Which rows a model learns from, and which it is scored on."""

from misstep.pipelines.splits.plans import plan_split, validation_groups
from misstep.pipelines.splits.variants import problem_groups

__all__ = ["plan_split", "problem_groups", "validation_groups"]
