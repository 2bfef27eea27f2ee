"""The feature families: thin classes that turn what the analysers see into named numbers."""
