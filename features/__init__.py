"""One submission in, named numbers out."""

FEATURE_VERSION = 3
"""Raised whenever a release measures some program differently. pipelines/model/migration.py reads older models."""
