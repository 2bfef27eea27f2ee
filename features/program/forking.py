"""Keeps a fork from copying work that another thread has half done."""

import os
import sys
import threading

NO_FORK = threading.RLock()
"""A fork waits until no other thread holds this. Hold it briefly, and take no other lock meanwhile."""

if sys.platform != "win32":
    os.register_at_fork(before=NO_FORK.acquire, after_in_parent=NO_FORK.release, after_in_child=NO_FORK.release)
