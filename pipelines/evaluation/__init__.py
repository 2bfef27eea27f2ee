"""Scores predictions, and runs the baseline. Every figure that a report shows is computed here."""
