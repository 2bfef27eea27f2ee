"""The CPython engine: this Python, in a fork server inside bubblewrap."""
