"""Static signs of defects in any snippet, one family for each class. No linter is run, and nothing is imported."""

from misstep.features.defects.families import Compatibility, Logic, Performance, Runtime, Security

__all__ = ["Compatibility", "Logic", "Performance", "Runtime", "Security"]
