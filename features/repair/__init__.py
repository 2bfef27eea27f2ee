"""Finds where a wrong answer comes from, and a fix for it, by running the program with small changes.

Most wrong programs are one or two slips away from a right one, and the slips are of few kinds: `<` for `<=`, a total
set inside its loop. So `edits/` proposes hundreds of changes, each with a weight for how common its mistake is and the
advice that names it. A change that makes the program pass shows both the line and the mistake.

To run every change on every test would take minutes, so the search narrows them down:

1. `standard.py` settles what "pass" means: the dry run's tests whose outputs are known.
2. `suspicion.py` favours the lines that failing runs reach and passing runs do not.
3. `sifting.py` tries the changes on one failing test, and those that mend it on a few more. Starting an engine costs
   more than such a run, so `switching.py` joins many changes into one program.
4. Only the few that are left are judged on all the tests, each as a program of its own. Nothing else proves a fix.

If no single change passes, `search.py` starts again from those that came nearest, up to three changes deep, and at the
end takes back any that was not needed. `locating.py` is the quick form, for when no fix is wanted: it stops after step
3, with the commonest changes alone, and so names a likely line but offers no fix. The work is bounded in counted
steps, never in seconds, so the result does not depend on the machine.
"""
