"""Finds where a wrong answer comes from, by running the program with small changes."""
