"""Runs a program on cases. An engine has no opinion on right and wrong."""
