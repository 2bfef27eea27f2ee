"""Static signs of defects in any snippet. No linter is run, and nothing is imported."""
