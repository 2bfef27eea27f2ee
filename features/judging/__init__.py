"""Says whether a program passes its tests."""
