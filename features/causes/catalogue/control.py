"""Conditions, loops and exceptions."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "never-equal",
        "conditions",
        "compares {kind} with {other}, which are never equal: should one of them be converted?",
        CauseExample("if input() == 1:\n    print('one')"),
        variants={
            "quoted": "compares a number with text, which are never equal",
            "unquoted": "compares text with a number, which are never equal",
        },
    ),
    Cause(
        "constant-in-or",
        "conditions",
        "has a bare value after `or`: did you mean to compare with each value?",
        CauseExample("n = int(input())\nif n == 1 or 2:\n    print('small')"),
        variants={
            "constant-in-condition": (
                "tests a bare constant, which is always true: did you mean to compare with each value?"
            ),
        },
    ),
    Cause(
        "function-as-condition",
        "conditions",
        "tests a function instead of calling it: did you mean to call it, with ()?",
        CauseExample("if input().isdigit:\n    print('digits')"),
    ),
    Cause(
        "no-effect",
        "conditions",
        "works out a value and does nothing with it: did you mean to assign, with a single `=`?",
        CauseExample("n = 1\nn == 2\nprint(n)"),
        variants={
            "result-dropped": "works out a value and drops it: did you mean to assign it, or to return it?",
            "compares": "compares with `==`, where it should store a value",
        },
    ),
    Cause(
        "does-not-end",
        "loops",
        "is still running long after it should have ended",
        CauseExample("n = 3\nwhile n > 0:\n    total = n"),
        variants={
            "endless-loop": "starts a loop whose condition never changes: should the loop update it?",
            "no-break": "starts a loop whose condition never changes: is a `break` missing?",
            "stopped-by-judge": "was stopped at the judge's limit",
            "loop-may-stall": "starts a loop whose condition only changes on some passes",
            "counter-runs-away": (
                "moves `{name}` away from its limit, so the loop never ends: should it step the other way?"
            ),
            "continue-skips-step": (
                "goes round again before the counter moves, so it never ends: should the counter move first?"
            ),
            "bisection-stalls": (
                "moves a bound to the middle itself, so the search may never end: should it step past the middle?"
            ),
        },
    ),
    Cause(
        "loop-runs-once",
        "loops",
        "starts a loop that always ends on its first pass: is too much indented in it?",
        CauseExample("def total(items):\n    for item in items:\n        return item"),
        variants={
            "at-exit": (
                "leaves the loop with `{name}` before it has been through every item: does it belong after the loop?"
            ),
        },
    ),
    Cause(
        "not-iterable",
        "loops",
        "goes through {kind}, which has no items",
        CauseExample("for i in 3:\n    print(i)"),
        variants={
            "count": "goes through {what}, which is {kind}: did you mean to count up to it, with range()?",
            "named": "goes through {what}, which is {kind}: a list, text or range is needed",
            "membership": "looks inside {what}, which is {kind}: `in` needs a list or text",
            "unpacked": "unpacks {kind} into several variables",
            "none": "goes through None: did it come from a method such as sort(), which gives None?",
        },
    ),
    Cause(
        "zero-step",
        "loops",
        "gives range() a step of 0",
        CauseExample("for i in range(0, 5, 0):\n    print(i)"),
    ),
    Cause(
        "failed-assertion",
        "exceptions",
        "asserts something that is not true",
        CauseExample("assert 1 > 2"),
    ),
    Cause(
        "uncaught-exception",
        "exceptions",
        "raises {exception}",
        CauseExample("raise RuntimeError('no')"),
        variants={
            "detailed": "raises {exception} ({detail})",
            "exits": "exits with a status other than 0, which a grader takes for a crash",
            "raises": "raises {exception}, and nothing catches it",
            "in-test": "gives the test something that makes it raise {exception} ({detail})",
        },
    ),
)
