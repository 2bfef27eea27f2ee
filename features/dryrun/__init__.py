"""Features from running a program in Monty, an interpreter with no access to files, the network or processes."""

from misstep.features.dryrun.extractor import DryRun
from misstep.features.dryrun.lookup import looks_answers_up
from misstep.features.dryrun.sandbox import monty_available

__all__ = ["DryRun", "looks_answers_up", "monty_available"]
