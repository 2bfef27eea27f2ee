"""One submission in, named numbers out."""

FEATURE_VERSION = 2
"""Raised whenever a release measures some program differently; a model from another version loads with a warning."""
