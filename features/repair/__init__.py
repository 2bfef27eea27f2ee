"""Finds the mistake behind a failure, and a fix for it, by running the program with small changes.

Most failing programs are one or two slips away from a right one, and the slips are of few kinds: `<` for `<=`, a total
set inside its loop, the list where its length was meant. So `edits/` proposes hundreds of changes, each with a weight
for how common its mistake is and the words that name it. A change that makes the program pass shows the line, the
mistake and the new code at once. A crash and a wrong answer are treated alike; an exception only adds rules of its own.
The invariant is that no change is advised unless it was run and helped. Otherwise only what happened is said.

To run every change on every test would take minutes, so they are narrowed down:

1. `standard.py` settles what "pass" means: the tests whose outputs are known and, for a fix, fresh ones too.
2. `edits/ranking.py` orders the changes by their weights, the symptom, the reference and `suspicion.py`, which favours
   the lines that feed a crash, and those that failing runs reach and passing runs do not. Trees that were trained on
   the starter corpus to do this ranked real courses' changes no better, so there are none.
3. `sifting.py` tries the changes on one failing test, and those that mend it on a few more. Starting an engine costs
   more than such a run, so `edits/switching.py` joins many changes into one program.
4. Only the few that are left are judged on all the tests, each as a program of its own. Nothing else counts, and
   `tricks.py` turns down those that pass without explaining anything.

`trying.py` does this once, with a few dozen changes, for every reason. If a fix is wanted and none passed, `search.py`
tries hundreds, starts again from those that came nearest, up to three changes deep, and at the end takes back any that
was not needed. `borrowing.py` goes further for the overview, with statements from classmates who pass. `locating.py` is
the way in: `instructions.py` words the change for it, and `writers.py` finds a line where no change helped. The work is
bounded in counted steps, never in seconds, so the result does not depend on the machine.
"""
