"""Code that does needless work."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "text-grown-in-loop",
        "efficiency",
        "copies the whole text on every pass: collect the parts and join them",
        CauseExample("s = ''\nfor x in a:\n    s += x\n    print(s)"),
    ),
    Cause(
        "sequence-copied-in-loop",
        "efficiency",
        "copies the whole sequence on every pass: append to a list",
        CauseExample("out = []\nfor x in a:\n    out = out + [x]"),
    ),
    Cause(
        "table-grown-in-loop",
        "efficiency",
        "copies the whole table on every pass: collect the parts and join them once",
        CauseExample("import numpy as np\nfor x in a:\n    out = np.append(out, x)"),
    ),
    Cause(
        "list-searched-in-loop",
        "efficiency",
        "searches a list from its start on every pass: use a set",
        CauseExample("seen = []\nfor x in a:\n    if x not in seen:\n        seen.append(x)"),
    ),
    Cause(
        "scan-in-loop",
        "efficiency",
        "goes through a whole sequence with `{name}` on every pass: use a dictionary or a Counter",
        CauseExample("for x in a:\n    print(a.index(x))"),
    ),
    Cause(
        "list-as-queue",
        "efficiency",
        "shifts every item of a list on every pass: use collections.deque",
        CauseExample("queue = list(a)\nwhile queue:\n    print(queue.pop(0))"),
    ),
    Cause(
        "repeated-work",
        "efficiency",
        "repeats `{name}` on every pass with the same result: do it once, before the loop",
        CauseExample("for x in a:\n    print(x / max(a))"),
    ),
    Cause(
        "sorted-in-loop",
        "efficiency",
        "sorts the same list on every pass: sort once afterwards, or keep a heap",
        CauseExample("for x in a:\n    out.append(x)\n    out.sort()"),
    ),
    Cause(
        "prefix-recomputed",
        "efficiency",
        "goes over a growing slice on every pass: keep a running result",
        CauseExample("totals = [sum(a[:i]) for i in range(len(a))]"),
    ),
    Cause(
        "query-in-loop",
        "efficiency",
        "goes to the database on every pass: do the work in one query or one transaction",
        CauseExample("for name in names:\n    cursor.execute('SELECT * FROM users WHERE name = ?', (name,))"),
    ),
    Cause(
        "row-by-row",
        "efficiency",
        "walks a table row by row: work on whole columns",
        CauseExample("for _, row in table.iterrows():\n    print(row['mark'])"),
    ),
    Cause(
        "pairs-compared",
        "efficiency",
        "compares every pair of items to find equal ones: use a set or a dictionary",
        CauseExample("for x in a:\n    for y in a:\n        if x + y == target:\n            print(x, y)"),
    ),
    Cause(
        "hand-made-sort",
        "efficiency",
        "sorts by swapping in nested loops, which takes quadratic time: use sorted()",
        CauseExample(
            "for i in range(len(a)):\n    for j in range(len(a) - 1):\n"
            "        if a[j] > a[j + 1]:\n            a[j], a[j + 1] = a[j + 1], a[j]"
        ),
    ),
    Cause(
        "exponential-recursion",
        "efficiency",
        "solves the same cases again and again: cache `{name}`, or use a loop",
        CauseExample("def fib(n):\n    if n < 2:\n        return n\n    return fib(n - 1) + fib(n - 2)"),
    ),
    Cause(
        "sorted-for-one-item",
        "efficiency",
        "sorts everything to take one item: use min() or max()",
        CauseExample("smallest = sorted(a)[0]"),
    ),
    Cause(
        "list-for-first-item",
        "efficiency",
        "builds a whole list to take its first item: use next()",
        CauseExample("x = [a for a in b if a][0]"),
    ),
    Cause(
        "list-for-a-test",
        "efficiency",
        "builds a whole list though `{name}` could stop early: drop the square brackets",
        CauseExample("found = any([x > 0 for x in a])"),
    ),
    Cause(
        "list-used-once",
        "efficiency",
        "builds a list only to pass it to `{name}`: use a generator",
        CauseExample("total = sum([x * x for x in a])"),
    ),
    Cause(
        "list-for-a-lookup",
        "efficiency",
        "copies a dictionary or a range into a list to search it: test it directly",
        CauseExample("found = name in list(ages.keys())"),
    ),
    Cause(
        "lists-summed",
        "efficiency",
        "joins lists with sum(), which copies them again and again: use itertools.chain",
        CauseExample("flat = sum(rows, [])"),
    ),
    Cause(
        "blocking-in-coroutine",
        "efficiency",
        "blocks the event loop with `{name}`: await its asynchronous counterpart",
        CauseExample("import time\nasync def wait():\n    time.sleep(1)"),
    ),
    Cause(
        "busy-wait",
        "efficiency",
        "spins while it waits, using a whole core: sleep, or wait on an event",
        CauseExample("import time\nwhile time.time() < end:\n    pass"),
    ),
    Cause(
        "needless-list",
        "efficiency",
        "builds a list only to loop over it: loop over the source itself",
        CauseExample("for i in list(range(9)):\n    print(i)"),
    ),
    Cause(
        "whole-file-for-lines",
        "efficiency",
        "reads a whole file to go through its lines: loop over the file",
        CauseExample("for line in file.readlines():\n    print(line)"),
    ),
)
