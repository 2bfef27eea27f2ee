"""Labels submissions by running them in CPython against their tests."""
