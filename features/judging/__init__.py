"""Says whether a program passes its tests. Every command asks here, so one program and its tests have one verdict.

`judge(program, tests, engine)` has an engine run the program on each `Test`. A run beside its test is a `Trial`, which
earns a `Mark`. The `Verdict` holds the trials, and alone decides which failure counts. A run that failed for want of
something of ours, such as a library, is excused first: it is then neither a failure nor a pass, but a gap.
"""
