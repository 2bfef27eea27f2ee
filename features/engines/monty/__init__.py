"""The Monty engine: an interpreter with no access to files, the network or processes."""
