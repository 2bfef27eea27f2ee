"""Conditions, loops and exceptions."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "never-equal",
        "conditions",
        "compares {kind} with {other}, which are never equal: convert one of them",
        CauseExample("if input() == 1:\n    print('one')"),
    ),
    Cause(
        "constant-in-or",
        "conditions",
        "has a bare value after `or`: repeat the comparison for each value",
        CauseExample("n = int(input())\nif n == 1 or 2:\n    print('small')"),
        variants={
            "constant-in-condition": "tests a bare constant, which is always true: compare each value, or use `in`",
        },
    ),
    Cause(
        "function-as-condition",
        "conditions",
        "tests a function instead of calling it: add ()",
        CauseExample("if input().isdigit:\n    print('digits')"),
    ),
    Cause(
        "no-effect",
        "conditions",
        "works out a value and does nothing with it: to assign, use a single =",
        CauseExample("n = 1\nn == 2\nprint(n)"),
        variants={
            "result-dropped": "works out a value and drops it: assign it, return it or raise it",
        },
    ),
    Cause(
        "does-not-end",
        "loops",
        "is still running long after it should have ended: check that every loop moves towards its end",
        CauseExample("n = 3\nwhile n > 0:\n    total = n"),
        variants={
            "endless-loop": "starts a loop whose condition never changes: update it inside the loop",
            "no-break": "starts a loop whose condition never changes: add a break",
            "stopped-by-judge": "was stopped at the judge's limit: check that every loop ends, and soon enough",
            "loop-may-stall": "starts a loop whose condition only changes on some passes",
            "counter-runs-away": "moves `{name}` away from its limit, so the loop never ends: step the other way",
            "continue-skips-step": "goes round again before the counter moves, so it never ends: step first",
            "bisection-stalls": "moves a bound to the middle itself, so the search may never end: step past it",
        },
    ),
    Cause(
        "loop-runs-once",
        "loops",
        "starts a loop that always ends on its first pass: check what is indented in it",
        CauseExample("def total(items):\n    for item in items:\n        return item"),
        variants={
            "at-exit": "leaves the loop with `{name}` before it has been through every item: move it after the loop",
        },
    ),
    Cause(
        "not-iterable",
        "loops",
        "goes through {kind} as if it were a list: to count, use range()",
        CauseExample("for i in 3:\n    print(i)"),
        variants={
            "count": "goes through {what}, which is {kind}: to count up to it, use range()",
            "named": "goes through {what}, which is {kind}: a list, text or range is needed",
            "membership": "looks inside {what}, which is {kind}: `in` needs a list or text",
            "unpacked": "unpacks {kind} into several variables: give one value for each",
            "none": "goes through None: a function without `return`, or a method such as sort(), gives None",
        },
    ),
    Cause(
        "zero-step",
        "loops",
        "gives range() a step of 0: use another step",
        CauseExample("for i in range(0, 5, 0):\n    print(i)"),
    ),
    Cause(
        "failed-assertion",
        "exceptions",
        "asserts something that is not true: correct the code or the assertion",
        CauseExample("assert 1 > 2"),
    ),
    Cause(
        "uncaught-exception",
        "exceptions",
        "raises {exception}: check the values that it uses",
        CauseExample("raise RuntimeError('no')"),
        variants={
            "detailed": "raises {exception} ({detail}): check the values that it uses",
            "exits": "exits with a status other than 0, which a grader takes for a crash",
            "raises": "raises {exception}, and nothing catches it",
        },
    ),
)
