"""Mistakes that the defect checks recognise by their pattern."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "identity-of-literal",
        "conditions",
        "compares with `is`, which asks for the same object: use `==`",
        CauseExample("found = count is 1000"),
    ),
    Cause(
        "float-equality",
        "conditions",
        "compares decimals exactly, though they are rounded: use math.isclose",
        CauseExample("total = 0.1 * 3\nprint(total == 0.3)"),
    ),
    Cause(
        "compared-with-nan",
        "conditions",
        "compares with NaN, which equals nothing: use math.isnan",
        CauseExample("bad = x == math.nan"),
    ),
    Cause(
        "same-on-both-sides",
        "conditions",
        "has the same thing on both sides: one was meant to differ",
        CauseExample("if low < low:\n    swap()"),
    ),
    Cause(
        "settled-condition",
        "conditions",
        "has a condition whose answer is always the same: check `and` against `or`",
        CauseExample("if n != 1 or n != 2:\n    print(n)"),
        variants={
            "settled-length-test": "tests a length against zero in a way that never varies: use `> 0` or `== 0`",
        },
    ),
    Cause(
        "always-true-test",
        "conditions",
        "tests something that is always true: call it, or drop the brackets or quotes",
        CauseExample("assert (n > 0, 'must be positive')"),
    ),
    Cause(
        "position-as-condition",
        "conditions",
        "takes the result of find() as a condition, though -1 is true and 0 false: use `in`",
        CauseExample("if s.find('a'):\n    f()"),
    ),
    Cause(
        "branch-never-taken",
        "conditions",
        "has a branch that an earlier test always takes first: reorder the tests",
        CauseExample("if mark > 50:\n    print('pass')\nelif mark > 80:\n    print('merit')"),
    ),
    Cause(
        "equal-branches",
        "conditions",
        "does the same whichever way the test goes: one branch was meant to differ",
        CauseExample("if a > b:\n    top = a\nelse:\n    top = a"),
    ),
    Cause(
        "parity-reversed",
        "conditions",
        "tests for the opposite of what the function's name says: an even number leaves 0",
        CauseExample("def is_even(n):\n    return n % 2 == 1"),
    ),
    Cause(
        "digits-compared-as-text",
        "conditions",
        "orders digits as text, where '10' comes before '9': convert with int()",
        CauseExample("big = input() > '10'"),
    ),
    Cause(
        "extreme-reversed",
        "conditions",
        "returns the opposite of what `{name}` is named for: turn the comparison round",
        CauseExample("def larger(a, b):\n    if a < b:\n        return a\n    return b"),
        variants={
            "extreme-reversed": "keeps the opposite of what `{name}` is named for: turn the comparison round",
        },
    ),
    Cause(
        "changed-while-iterated",
        "loops",
        "changes the list that the loop goes through, so items are skipped: loop over a copy",
        CauseExample("a = [1, 2, 3]\nfor x in a:\n    a.remove(x)"),
    ),
    Cause(
        "total-restarted",
        "loops",
        "starts its total again on every pass: set it once, before the loop",
        CauseExample("for x in a:\n    total = 0\n    total += x\nprint(total)"),
    ),
    Cause(
        "total-overwritten",
        "loops",
        "replaces its total on every pass, so only the last item counts: add to it",
        CauseExample("total = 0\nfor x in a:\n    total = x\nprint(total)"),
        variants={
            "product": "replaces its product on every pass, so only the last item counts: multiply into it",
        },
    ),
    Cause(
        "flag-overwritten",
        "loops",
        "sets its answer again on every pass, so only the last item counts: stop at the first match",
        CauseExample("for x in a:\n    if x:\n        ok = True\n    else:\n        ok = False"),
    ),
    Cause(
        "product-from-zero",
        "loops",
        "multiplies into `{name}`, which starts at 0 and so stays 0: start it at 1",
        CauseExample("product = 0\nfor x in a:\n    product *= x"),
    ),
    Cause(
        "total-starts-at-one",
        "loops",
        "adds to `{name}`, which starts at 1: start it at 0",
        CauseExample("total = 1\nfor x in a:\n    total += x"),
    ),
    Cause(
        "extreme-from-zero",
        "loops",
        "compares with `{name}`, which starts at 0 and may beat every item: start from the first item",
        CauseExample("top = 0\nfor x in a:\n    if x > top:\n        top = x"),
    ),
    Cause(
        "item-skipped",
        "loops",
        "leaves out the first or the last item: go through the whole range",
        CauseExample("total = 0\nfor i in range(1, len(a)):\n    total += a[i]"),
    ),
    Cause(
        "last-number-skipped",
        "loops",
        "stops one short, since range() leaves out its end: add 1",
        CauseExample(
            "def sum_up_to(n):\n    total = 0\n    for i in range(1, n):\n        total += i\n    return total"
        ),
    ),
    Cause(
        "empty-range",
        "loops",
        "counts down without a step, so the loop never runs: give range() a step of -1",
        CauseExample("for i in range(n, 0):\n    print(i)"),
    ),
    Cause(
        "loop-variable-assigned",
        "loops",
        "changes only the loop's variable, not the list: build a new list",
        CauseExample("for x in a:\n    x *= 2\nprint(a)"),
    ),
    Cause(
        "loop-variable-reused",
        "loops",
        "reuses the variable of the loop around it: give it another name",
        CauseExample("for i in a:\n    for i in b:\n        g(i)\n    g(i)"),
    ),
    Cause(
        "late-binding",
        "loops",
        "reads `{name}` only when called, after the loop has moved on: bind it as a default",
        CauseExample("adders = [lambda x: x + i for i in range(3)]"),
    ),
    Cause(
        "iterator-used-twice",
        "loops",
        "goes through an iterator again, but it is empty the second time: make it a list",
        CauseExample("a = map(f, b)\nprint(sum(a))\nprint(max(a))"),
    ),
    Cause(
        "mutable-default",
        "functions",
        "shares one default value among all calls: default to None, and make it inside",
        CauseExample("def collect(item, items=[]):\n    items.append(item)\n    return items"),
    ),
    Cause(
        "default-fixed-once",
        "functions",
        "works out a default once, when the function is defined: default to None",
        CauseExample("def f(when=time.time()):\n    return when"),
    ),
    Cause(
        "shared-class-attribute",
        "classes",
        "shares one container among all instances: make it in __init__",
        CauseExample("class A:\n    a = []\n    def f(self):\n        self.a.append(1)"),
    ),
    Cause(
        "one-container-repeated",
        "lists and indexes",
        "repeats one container instead of making several: use a comprehension",
        CauseExample("grid = [[0] * 3] * 3\ngrid[0][0] = 1"),
    ),
    Cause(
        "alias-as-copy",
        "lists and indexes",
        "gives `{name}` a second name, not a copy, so changes reach both: use .copy()",
        CauseExample("a = [1]\nb = a\nb.append(2)\nprint(a, b)"),
    ),
    Cause(
        "unreachable",
        "functions",
        "can never be reached: move it above the statement that leaves",
        CauseExample("def f(n):\n    return n\n    print('done')"),
    ),
    Cause(
        "none-kept",
        "lists and indexes",
        "keeps the result of `{name}`, which changes its object and returns None: call it on its own line",
        CauseExample("a = [2, 1]\na = a.sort()"),
    ),
    Cause(
        "attribute-not-set",
        "classes",
        "sets a local name where an attribute was meant: write `self.{name}`",
        CauseExample(
            "class Account:\n    def __init__(self):\n        self.total = 0\n"
            "    def add(self, n):\n        total = self.total + n"
        ),
    ),
    Cause(
        "global-not-declared",
        "names and scope",
        "sets a new local `{name}`, not the outer one: declare it global, or return it",
        CauseExample("n = 0\ndef f():\n    n = 1\n    g()"),
    ),
    Cause(
        "swap-loses-value",
        "names and scope",
        "overwrites a value before it is swapped: write `a, b = b, a`",
        CauseExample("a = b\nb = a"),
    ),
    Cause(
        "doubled-sign",
        "arithmetic",
        "has a sign where an update was meant: write `+= 1` or `-= 1`",
        CauseExample("count = 0\n++count"),
        variants={
            "reversed": "has `={name}`, which only assigns: write `{name}=` to update the value",
        },
    ),
    Cause(
        "caret-as-power",
        "arithmetic",
        "uses `^`, which is exclusive or: write `**` for a power",
        CauseExample("area = side ^ 2"),
    ),
    Cause(
        "average-without-brackets",
        "arithmetic",
        "divides only the last term: put brackets around the sum",
        CauseExample("average = a + b / 2"),
    ),
    Cause(
        "average-rounded-down",
        "arithmetic",
        "drops the fraction of an average: divide with `/`",
        CauseExample("average = total // n"),
    ),
    Cause(
        "average-miscounted",
        "arithmetic",
        "divides a sum by other than the number of its items: use len()",
        CauseExample("def mean(x):\n    return total / (len(x) + 1)"),
    ),
    Cause(
        "repeated-key",
        "dictionaries and sets",
        "gives a key twice, so its first value is lost: rename one",
        CauseExample("ages = {'ann': 7, 'ann': 8}"),
    ),
    Cause(
        "missing-f-prefix",
        "text",
        "has braces around a variable, but no `f` before the quote: add it",
        CauseExample("n = 1\nprint('{n} left')"),
    ),
    Cause(
        "strip-as-suffix",
        "text",
        "strips a set of characters, not a word: use removeprefix() or removesuffix()",
        CauseExample("stem = name.rstrip('.txt')"),
    ),
    Cause(
        "handler-never-reached",
        "exceptions",
        "can never catch anything, as an earlier handler is wider: put it first",
        CauseExample("try:\n    f()\nexcept Exception:\n    g()\nexcept KeyError:\n    h()"),
    ),
    Cause(
        "jump-in-finally",
        "exceptions",
        "leaves from `finally`, which hides any result or exception: move it out",
        CauseExample("def f():\n    try:\n        return g()\n    finally:\n        return 0"),
    ),
    Cause(
        "errors-hidden",
        "exceptions",
        "hides every error: catch only what you expect",
        CauseExample("try:\n    f()\nexcept:\n    pass"),
    ),
    Cause(
        "operator-belies-name",
        "arithmetic",
        "does another operation than the name `{name}` promises: check the operator",
        CauseExample("def add(a, b):\n    return a - b"),
    ),
    Cause(
        "product-ends-in-zero",
        "recursion",
        "ends a recursive product with 0, which makes all of it 0: return 1",
        CauseExample("def factorial(n):\n    if n == 0:\n        return 0\n    return n * factorial(n - 1)"),
    ),
    Cause(
        "init-returns",
        "classes",
        "returns a value from __init__: store it on `self`",
        CauseExample("class A:\n    def __init__(self):\n        return 1"),
    ),
    Cause(
        "raises-no-exception",
        "exceptions",
        "raises something that is no exception: raise ValueError(...) or the like",
        CauseExample("raise 'failed'"),
    ),
    Cause(
        "resized-while-iterated",
        "dictionaries and sets",
        "resizes what the loop goes through: loop over a copy",
        CauseExample("ages = {'ann': 7}\nfor name in ages:\n    del ages[name]"),
    ),
    Cause(
        "file-misused",
        "files",
        "uses a file that is closed, or open in another mode: check how it was opened",
        CauseExample("with open(path) as file:\n    file.write('text')"),
    ),
    Cause(
        "unfit-argument",
        "types",
        "gives `{name}` a value that it cannot take: check or convert it first",
        CauseExample("a = [1, 2]\na.remove(3)"),
    ),
    Cause(
        "argument-of-wrong-kind",
        "types",
        "gives `{name}` a value of the wrong kind: convert it first",
        CauseExample("a = [1, None]\nprint(max(a))"),
    ),
)
