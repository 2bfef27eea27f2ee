"""Mistakes that the defect checks recognise by their pattern."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "identity-of-literal",
        "conditions",
        "compares with `is`, which asks for the same object: did you mean `==`?",
        CauseExample("found = count is 1000"),
    ),
    Cause(
        "float-equality",
        "conditions",
        "compares decimals exactly, though they are rounded: would math.isclose do?",
        CauseExample("total = 0.1 * 3\nprint(total == 0.3)"),
    ),
    Cause(
        "compared-with-nan",
        "conditions",
        "compares with NaN, which equals nothing: did you mean math.isnan?",
        CauseExample("bad = x == math.nan"),
    ),
    Cause(
        "same-on-both-sides",
        "conditions",
        "has the same thing on both sides: was one meant to differ?",
        CauseExample("if low < low:\n    swap()"),
    ),
    Cause(
        "settled-condition",
        "conditions",
        "has a condition whose answer is always the same: are `and` and `or` mixed up?",
        CauseExample("if n != 1 or n != 2:\n    print(n)"),
        variants={
            "settled-length-test": (
                "tests a length against zero in a way that never varies: did you mean `> 0` or `== 0`?"
            ),
        },
    ),
    Cause(
        "always-true-test",
        "conditions",
        "tests something that is always true",
        CauseExample("assert (n > 0, 'must be positive')"),
    ),
    Cause(
        "position-as-condition",
        "conditions",
        "takes the result of find() as a condition, though -1 is true and 0 false: did you mean `in`?",
        CauseExample("if s.find('a'):\n    f()"),
    ),
    Cause(
        "branch-never-taken",
        "conditions",
        "has a branch that an earlier test always takes first: should the tests be in another order?",
        CauseExample("if mark > 50:\n    print('pass')\nelif mark > 80:\n    print('merit')"),
    ),
    Cause(
        "equal-branches",
        "conditions",
        "does the same whichever way the test goes: was one branch meant to differ?",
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
        "orders digits as text, where '10' comes before '9': should they be converted with int()?",
        CauseExample("big = input() > '10'"),
    ),
    Cause(
        "extreme-reversed",
        "conditions",
        "returns the opposite of what `{name}` is named for: is the comparison the wrong way round?",
        CauseExample("def larger(a, b):\n    if a < b:\n        return a\n    return b"),
        variants={
            "extreme-reversed": (
                "keeps the opposite of what `{name}` is named for: is the comparison the wrong way round?"
            ),
        },
    ),
    Cause(
        "changed-while-iterated",
        "loops",
        "changes the list that the loop goes through, so items are skipped: should the loop go through a copy?",
        CauseExample("a = [1, 2, 3]\nfor x in a:\n    a.remove(x)"),
    ),
    Cause(
        "total-restarted",
        "loops",
        "starts its total again on every pass: should it be set once, before the loop?",
        CauseExample("for x in a:\n    total = 0\n    total += x\nprint(total)"),
    ),
    Cause(
        "total-overwritten",
        "loops",
        "replaces its total on every pass, so only the last item counts: did you mean to add to it?",
        CauseExample("total = 0\nfor x in a:\n    total = x\nprint(total)"),
        variants={
            "product": "replaces its product on every pass, so only the last item counts",
            "entry": "replaces the value that was there, where it should add to it",
        },
    ),
    Cause(
        "flag-overwritten",
        "loops",
        "sets its answer again on every pass, so only the last item counts: should the loop stop at the first match?",
        CauseExample("for x in a:\n    if x:\n        ok = True\n    else:\n        ok = False"),
    ),
    Cause(
        "product-from-zero",
        "loops",
        "multiplies into `{name}`, which starts at 0 and so stays 0: should it start at 1?",
        CauseExample("product = 0\nfor x in a:\n    product *= x"),
    ),
    Cause(
        "total-starts-at-one",
        "loops",
        "adds to `{name}`, which starts at 1: should it start at 0?",
        CauseExample("total = 1\nfor x in a:\n    total += x"),
    ),
    Cause(
        "extreme-from-zero",
        "loops",
        "compares with `{name}`, which starts at 0 and may beat every item: should it start from the first item?",
        CauseExample("top = 0\nfor x in a:\n    if x > top:\n        top = x"),
    ),
    Cause(
        "item-skipped",
        "loops",
        "leaves out the first or the last item: is that meant?",
        CauseExample("total = 0\nfor i in range(1, len(a)):\n    total += a[i]"),
    ),
    Cause(
        "last-number-skipped",
        "loops",
        "stops one short, since range() leaves out its end: should the end be one more?",
        CauseExample(
            "def sum_up_to(n):\n    total = 0\n    for i in range(1, n):\n        total += i\n    return total"
        ),
    ),
    Cause(
        "empty-range",
        "loops",
        "counts down without a step, so the loop never runs: does range() need a step of -1?",
        CauseExample("for i in range(n, 0):\n    print(i)"),
    ),
    Cause(
        "loop-variable-assigned",
        "loops",
        "changes only the loop's variable, not the list",
        CauseExample("for x in a:\n    x *= 2\nprint(a)"),
    ),
    Cause(
        "loop-variable-reused",
        "loops",
        "reuses the variable of the loop around it",
        CauseExample("for i in a:\n    for i in b:\n        g(i)\n    g(i)"),
    ),
    Cause(
        "late-binding",
        "loops",
        "reads `{name}` only when called, after the loop has moved on: should it be bound as a default?",
        CauseExample("adders = [lambda x: x + i for i in range(3)]"),
    ),
    Cause(
        "iterator-used-twice",
        "loops",
        "goes through an iterator again, but it is empty the second time: should it be a list?",
        CauseExample("a = map(f, b)\nprint(sum(a))\nprint(max(a))"),
    ),
    Cause(
        "mutable-default",
        "functions",
        "shares one default value among all calls: should it be made inside the function?",
        CauseExample("def collect(item, items=[]):\n    items.append(item)\n    return items"),
    ),
    Cause(
        "default-fixed-once",
        "functions",
        "works out a default once, when the function is defined",
        CauseExample("def f(when=time.time()):\n    return when"),
    ),
    Cause(
        "shared-class-attribute",
        "classes",
        "shares one container among all instances: should `__init__` make it?",
        CauseExample("class A:\n    a = []\n    def f(self):\n        self.a.append(1)"),
    ),
    Cause(
        "one-container-repeated",
        "lists and indexes",
        "repeats one container instead of making several: did you want separate ones, as a comprehension makes?",
        CauseExample("grid = [[0] * 3] * 3\ngrid[0][0] = 1"),
    ),
    Cause(
        "alias-as-copy",
        "lists and indexes",
        "gives `{name}` a second name, not a copy, so changes reach both: did you want a copy?",
        CauseExample("a = [1]\nb = a\nb.append(2)\nprint(a, b)"),
    ),
    Cause(
        "unreachable",
        "functions",
        "can never be reached: does it belong above the statement that leaves?",
        CauseExample("def f(n):\n    return n\n    print('done')"),
    ),
    Cause(
        "none-kept",
        "lists and indexes",
        "keeps the result of `{name}`, which changes its object and returns None: did you mean to call it with no `=`?",
        CauseExample("a = [2, 1]\na = a.sort()"),
    ),
    Cause(
        "attribute-not-set",
        "classes",
        "sets a local name where an attribute was meant: did you mean `self.{name}`?",
        CauseExample(
            "class Account:\n    def __init__(self):\n        self.total = 0\n"
            "    def add(self, n):\n        total = self.total + n"
        ),
    ),
    Cause(
        "global-not-declared",
        "names and scope",
        "sets a new local `{name}`, not the outer one: did you mean to declare it `global`?",
        CauseExample("n = 0\ndef f():\n    n = 1\n    g()"),
    ),
    Cause(
        "swap-loses-value",
        "names and scope",
        "overwrites a value before it is swapped: did you mean a swap, as in `a, b = b, a`?",
        CauseExample("a = b\nb = a"),
    ),
    Cause(
        "doubled-sign",
        "arithmetic",
        "has a sign where an update was meant: did you mean `+= 1` or `-= 1`?",
        CauseExample("count = 0\n++count"),
        variants={
            "reversed": "has `={name}`, which only assigns: did you mean `{name}=`?",
        },
    ),
    Cause(
        "caret-as-power",
        "arithmetic",
        "uses `^`, which is exclusive or: did you mean a power, `**`?",
        CauseExample("area = side ^ 2"),
    ),
    Cause(
        "average-without-brackets",
        "arithmetic",
        "divides only the last term: should the sum be in brackets?",
        CauseExample("average = a + b / 2"),
    ),
    Cause(
        "average-rounded-down",
        "arithmetic",
        "drops the fraction of an average: did you mean `/`?",
        CauseExample("average = total // n"),
    ),
    Cause(
        "average-miscounted",
        "arithmetic",
        "divides a sum by other than the number of its items",
        CauseExample("def mean(x):\n    return total / (len(x) + 1)"),
    ),
    Cause(
        "repeated-key",
        "dictionaries and sets",
        "gives a key twice, so its first value is lost",
        CauseExample("ages = {'ann': 7, 'ann': 8}"),
    ),
    Cause(
        "missing-f-prefix",
        "text",
        "has braces around a variable, but no `f` before the quote: did you mean an f-string?",
        CauseExample("n = 1\nprint('{n} left')"),
    ),
    Cause(
        "strip-as-suffix",
        "text",
        "strips a set of characters, not a word: did you mean removeprefix() or removesuffix()?",
        CauseExample("stem = name.rstrip('.txt')"),
    ),
    Cause(
        "handler-never-reached",
        "exceptions",
        "can never catch anything, as an earlier handler is wider: should it come first?",
        CauseExample("try:\n    f()\nexcept Exception:\n    g()\nexcept KeyError:\n    h()"),
    ),
    Cause(
        "jump-in-finally",
        "exceptions",
        "leaves from `finally`, which hides any result or exception",
        CauseExample("def f():\n    try:\n        return g()\n    finally:\n        return 0"),
    ),
    Cause(
        "errors-hidden",
        "exceptions",
        "hides every error",
        CauseExample("try:\n    f()\nexcept:\n    pass"),
    ),
    Cause(
        "operator-belies-name",
        "arithmetic",
        "does another operation than the name `{name}` promises",
        CauseExample("def add(a, b):\n    return a - b"),
    ),
    Cause(
        "product-ends-in-zero",
        "recursion",
        "ends a recursive product with 0, which makes all of it 0: should it be 1?",
        CauseExample("def factorial(n):\n    if n == 0:\n        return 0\n    return n * factorial(n - 1)"),
    ),
    Cause(
        "init-returns",
        "classes",
        "returns a value from __init__",
        CauseExample("class A:\n    def __init__(self):\n        return 1"),
    ),
    Cause(
        "raises-no-exception",
        "exceptions",
        "raises something that is no exception",
        CauseExample("raise 'failed'"),
    ),
    Cause(
        "resized-while-iterated",
        "dictionaries and sets",
        "resizes what the loop goes through: should the loop go through a copy?",
        CauseExample("ages = {'ann': 7}\nfor name in ages:\n    del ages[name]"),
    ),
    Cause(
        "file-misused",
        "files",
        "uses a file that is closed, or open in another mode",
        CauseExample("with open(path) as file:\n    file.write('text')"),
        variants={
            "mode": "does not open the file in the mode for writing",
            "closed": "comes after the `with` block, which has closed the file",
        },
    ),
    Cause(
        "unfit-argument",
        "types",
        "gives `{name}` a value that it cannot take",
        CauseExample("a = [1, 2]\na.remove(3)"),
    ),
    Cause(
        "argument-of-wrong-kind",
        "types",
        "gives `{name}` a value of the wrong kind",
        CauseExample("a = [1, None]\nprint(max(a))"),
    ),
)
