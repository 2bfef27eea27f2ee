"""Tests learnt from a problem's labelled submissions, which stand in for the hidden ones that labelled them.

A label says how a program fared on tests that we cannot see. But if every passing program prints 0 for an empty list,
and the programs that raise on one are just those labelled Index Error, then the hidden tests hold an empty list, or
something like it. So we look for a few inputs whose verdicts reproduce the labels:

1. `pool.py` makes candidate inputs. The output to expect is the one that most passing programs give, and an input on
   which they disagree is dropped, since the task evidently rules it out.
2. `sample.py` takes a capped, varied sample of the programs, and `table.py` runs each on every candidate, once.
3. `selection.py` then works on that table alone. It picks the comparison that explains the labels best, and adds tests
   greedily, each at the place in the order where it puts most labels right.
4. `problem_tests.py` is what a model keeps, and measures a new program with it.

Tests that were chosen to fit a row's label would tell the trees that label. So `learning.py` repeats step 3 five
times, and measures each training row with tests that were chosen without its student.
"""
