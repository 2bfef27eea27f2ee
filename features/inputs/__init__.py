"""Makes inputs for an exercise, so that a program can be tried on more than the examples that came with it.

The idea
--------
One example shows few faults, and the hidden tests may not be looked at. But an exercise has a reference solution, which
can answer any input. So make many inputs, let the reference answer them, and keep a few that tell it from the programs
near it. This is done once for each exercise, and every student's program then meets the same inputs.

1. `examples` finds further examples in the statement and in doctests, and has the reference confirm them.
2. `candidates` gathers many more inputs, in two ways.
   - `vary_stdin`, `vary_calls` and `vary_files` change an example's values, and keep its layout.
   - `invent` needs no example. Flow analysis tells how the reference uses each line or argument, `shapes` turns that
     into a few possible forms, and the form that the reference accepts is kept. `targets` says which functions to call.
3. `choose` picks a few that together take all the branches that any does.
4. `deciding` plants slips in the reference, and searches for inputs that show those which the chosen ones miss.
   `remembering` keeps what it found on disk.
5. `suite` is the way in, and holds the result: a `probe.Probe` for each input, with where it came from. `chance` takes
   out of the answers whatever is drawn at random. `suggested` adds a few inputs for each program, from its constants.

`survey` reads what the steps need from a program's text, and `reference` runs it. With neither a reference nor an
example, `from_program` invents inputs from the student's own code; such a run can show a crash, but no wrong answer.
`learnt` is another source of tests, for problems that have labelled submissions.

The invariant
-------------
A correct program must not be blamed for an input that its task rules out. The task's promises are not written anywhere
that can be read, so they are guessed with caution. The reference must read an input to its end and answer it. And
whatever is plainly true of every example, such as that numbers are positive or a list is sorted, is taken for a promise
(see `properties`). An input that breaks one is marked as an edge case, and a failure on it counts for less, unless the
reference has code that only such an input needs.

The same exercise always gets the same inputs: each random choice is seeded from its text, and runs are limited by
counting steps.

What it does not do
-------------------
It never reads a hidden test or a judge's output, and it does not understand a statement's prose. A branch that needs a
rare coincidence among large numbers may stay untried, and the suite then says that it is weak. It runs programs through
an `Engine`, and does not know which.
"""
