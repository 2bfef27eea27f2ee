"""Flow analysis: an abstract interpreter that finds where a program would fail, and never runs it."""
