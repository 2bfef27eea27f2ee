"""Names that both sides of the sandbox use. It imports nothing, so that the outside can import it on any system."""

FINISHED, RAISED, OUT_OF_STEPS, PRELUDE_FAILED = "finished", "raised", "out of steps", "prelude failed"
RESETTABLE_MODULES = frozenset({"random", "numpy", "decimal", "sys"})
"""Those whose state the counted harness can put back between inputs."""
