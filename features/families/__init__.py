"""The feature families: thin extractors that turn what the analysers see into named numbers."""
