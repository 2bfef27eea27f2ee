"""Monty, an interpreter with no access to files, the network or processes. It is a fast path, and no more.

It starts far sooner than real Python, but lacks much of it and differs in silence elsewhere. We imitate none of that.
`plain.py` says which programs keep to what the two do alike, and which runs of them can be believed.
"""
