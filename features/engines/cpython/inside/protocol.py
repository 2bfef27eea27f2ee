"""Names that both sides of the sandbox use. It imports nothing, so that the outside can import it on any system."""

FINISHED, RAISED, OUT_OF_STEPS, PRELUDE_FAILED = "finished", "raised", "out of steps", "prelude failed"
OUT_OF_STACK = "its calls go deeper than the stack here allows"
EXITS = "the program ends with exit status"
LONGEST_MESSAGE = 400
PROGRAM_ALONE, PROGRAM_UNDER_TEST, TESTS = "program alone", "program under test", "tests"
"""What a server's processes run."""
CHANNEL = 5
"""The descriptor through which a program under test and its tests speak."""
STARTED, PASSED, FAILED, BROKEN, ENDED = "started", "passed", "failed", "broken", "ended"
WORTH, HIDDEN = "worth", "hidden"
"""The records of a run of pytest."""
STUDENTS_CELL, GIVEN_CELL, IMPORTS = "student's cell", "given cell", "imports"
TEST_CELL, DOCTEST, TEST_FUNCTION = "test cell", "doctest", "test function"
"""The kinds of step in the run of a notebook."""
RESETTABLE_MODULES = frozenset({"random", "numpy", "decimal", "sys"})
"""Those whose state the counted harness can put back between inputs."""
