"""Runs tests and the program that they test in two sandboxes, so that the program can neither read nor change them.

To the tests it looks as if the program were in their own process. Only one side runs at a time: it sends a request,
such as "call this function", and answers the other side's requests until its reply comes.

    values.py        the types that are copied, such as numbers, lists and arrays
    stand_ins.py     what takes the place of any other object, and passes each operation to the side that has it
    link.py          the messages, and how a list that both sides hold is kept the same
    surroundings.py  variables and files, which are kept the same too
    names.py         which names the tests leave to the program
    processes.py     the tests' `subprocess`, which starts none
    scripts.py       runs a script as if in a process of its own
    program_side.py  the program's end, which does whatever it is asked
    tests_side.py    the tests' end, which trusts nothing that it is sent

Tests may patch any built-in, and programs may rebind one. So each module here keeps its own copy of `__builtins__`.
"""
