"""Flow analysis: what a program will do, worked out without running it. It is also the only inference of types.

The idea
--------
Go through the program as Python would, but with a description of each value in place of the value. After
`age = input()` nobody knows the age, yet it is surely text, so `age > 17` is a TypeError on every input. A description
is a `values.Value`: a kind, and whatever else is known, such as a length or the highest value of a counter. Lengths and
bounds may be symbols. So in `for i in range(len(a)): a[i + 1]` the index is seen to reach `len(a)`, whatever that is.

Each statement is walked about once, and a walk has a budget of steps, so it always ends, and soon.

- Both arms of an `if` are walked, and their variables are then joined: a value keeps only what is true of both.
- One walk of a loop's body stands for every pass. What the body changes is read from its text first, and forgotten.
- A function is walked where it is called, with the kinds of its arguments. Any that nothing calls is walked last.

The invariant
-------------
Forgetting is always safe, and only what is known is ever blamed. A rule that meets something it does not model gives
`ANY`, which supports every operation, and forgets the contents of any container that may have been changed. A missing
rule should thus cost a finding, and never make a false one. After a fault the walk goes on with `ANY`, so that one
mistake is reported once and does not hide the next.

Some knowledge is a guess, such as that every input is laid out like the example. Some lines are reached only on certain
inputs. So each fault has a `machine.Grade`, which says what it needs in order to happen.

Two sources of kinds
--------------------
The walk knows a value's kind from where the value came from. That says nothing of an input, or of a parameter of a
function that only hidden tests call. For those, `following` looks at where the value goes: one that is given to `range`
is a whole number. The result is a `use.Use`, which is a guess. It gives the walk its arguments when an exercise has no
example, and it tells `inputs` what to make up. `kinds` answers for the checks and the edits, from both sources.

The modules
-----------
- `analysis` is the way in: `setting_of` reads an exercise, and `walk` walks a program in that setting.
- `machine` and `state` hold one walk, and send each node to its rule. A rule registers itself with `@handles`.
- `values` has the descriptions. `shapes` describes an example's text, and `changes` what a block may change.
- The rules for statements are in `assignments`, `branches`, `loops` and `calls`.
- Those for expressions are in `names`, `expressions`, `operators`, `conditions` and `indexing`.
- Those for what Python provides are in `library`, `methods` and `conversions`.
- `outputs` compares what a walk read, printed and returned with the example and the reference.

What it does not do
-------------------
It does not compute answers, so a wrong formula goes unseen: that takes a run. It does not walk a loop until nothing
changes, or keep paths apart, since either can take very long. It does not follow inheritance, decorators other than
caches, the attributes of objects, or libraries beyond a few standard modules. Finding nothing proves nothing.
"""
