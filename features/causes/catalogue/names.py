"""Names, scope, imports and functions."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "undefined-name",
        "names and scope",
        "uses `{name}`, which is not defined: give it a value, import it, or quote it if it is text",
        CauseExample("print(speed)"),
        variants={
            "undefined-in-whole-program": "uses a name that nothing gives a value: assign it first",
            "local-of-another-function": "uses `{name}`, which exists only inside a function: return it",
        },
    ),
    Cause(
        "misspelt-name",
        "names and scope",
        "uses `{name}`, which is not defined: did you mean `{meant}`?",
        CauseExample("total = 1\nprint(totla)"),
        variants={
            "unquoted": "uses a name that is not defined: did you mean `{name}`?",
        },
    ),
    Cause(
        "used-before-set",
        "names and scope",
        "uses `{name}` where it has no value yet: set or define it earlier, on every path",
        CauseExample("print(total)\ntotal = 0"),
        variants={
            "used-before-definition": "uses `{name}` before it is defined: define it first",
            "local-before-set": (
                "uses `{name}` before this function has set it: set it first on every path, or declare it `global`"
            ),
            "local-before-assignment": "uses `{name}` before giving it a value: assign it first",
            "global-assigned-in-function": (
                "uses `{name}`, which is local because the function assigns it: pass it in, or add `global {name}`"
            ),
            **dict.fromkeys(
                ("assigned-only-in-if", "assigned-only-in-branch", "assigned-only-in-try"),
                "uses `{name}`, which only gets a value on some paths: give it a starting value first",
            ),
            "assigned-only-in-loop": (
                "uses `{name}`, which only gets a value inside a loop that may not run: give it a starting value first"
            ),
            "assigned-later-in-loop": (
                "uses `{name}`, which has no value until later in the loop: give it a starting value"
            ),
            "deleted": "uses `{name}` after `del` removed it on line {line}: give it a value again, or drop the `del`",
        },
    ),
    Cause(
        "missing-self",
        "names and scope",
        "uses `{name}`, which belongs to the class: write `self.{name}`",
        CauseExample("class A:\n    def f(self):\n        return 1\n    def g(self):\n        return f()\nA().g()"),
    ),
    Cause(
        "shadowed-builtin",
        "names and scope",
        "calls `{name}`, but a variable has taken that name: rename the variable",
        CauseExample("sum = 0\nprint(sum([1, 2]))"),
    ),
    Cause(
        "missing-import",
        "imports",
        "uses `{name}`, which is not defined: add `import {name}`",
        CauseExample("print(math.pi)"),
        variants={
            "member": "uses `{name}`, which is not defined: add `from {module} import {name}`",
            "prefix": "uses a name that is not defined: import its module, and write `{name}`",
        },
    ),
    Cause(
        "no-such-module",
        "imports",
        "imports `{name}`, but Python found no module of that name",
        CauseExample("import maths"),
        variants={
            "misspelt-module": "imports `{name}`: did you mean `{meant}`?",
            "member": "imports `{module}.{name}` as if it were a module: write `from {module} import {name}`",
        },
    ),
    Cause(
        "no-such-import",
        "imports",
        "imports `{name}`, which `{module}` does not have",
        CauseExample("from math import squareroot"),
    ),
    Cause(
        "missing-function",
        "functions",
        "does not define `{name}`, which the test uses: define it with exactly that name",
        CauseExample("def dubble(n):\n    return 2 * n", call="print(twice(2))", expected="4"),
        variants={
            "misspelt": "does not define `{name}`, which the test uses: rename `{written}`",
            "missing-definition": "does not define `{name}`, which the tests use: check its name",
        },
    ),
    Cause(
        "wrong-arguments",
        "functions",
        "calls `{name}` with the wrong arguments: compare the call with the definition",
        CauseExample("def add(a, b):\n    return a + b\nprint(add(1))"),
        variants={
            "argument-count": "calls `{name}` with {mismatch}: match its definition",
            "wrong-parameters": "defines `{name}`, but the tests call it with {mismatch}",
            "no-initialiser": "gives arguments to a class that has no __init__ to take them",
            "too-few": "gives too few arguments to {name}(): check the brackets",
            "too-many": "gives too many arguments to {name}(): check the brackets",
            "unknown-keyword": "gives {name}() `{keyword}=`, which it does not take",
            "no-keywords": "names an argument of {name}(), which takes none by name",
            "method-without-self": "defines a method with no `self`: add it as the first parameter",
        },
    ),
    Cause(
        "not-callable",
        "functions",
        "calls {what}, which is {kind}: use [ ] to index, or * to multiply",
        CauseExample("a = [1, 2]\nprint(a(0))"),
        variants={
            "number": "calls {what}, which is {kind}: to multiply, write *",
            "collection": "calls {what}, which is {kind}: to pick an item, use [ ]",
        },
    ),
    Cause(
        "function-not-called",
        "functions",
        "names a function without calling it: add ()",
        CauseExample("def greet():\n    print('hi')\ngreet"),
        variants={
            "operand": "calculates with the function `{name}` itself: add brackets to call it",
            "method-not-called": "compares the method `{name}` itself: add brackets to call it",
        },
    ),
    Cause(
        "returns-nothing",
        "functions",
        "gives None: make every path through the function end with `return` and a value",
        CauseExample("def twice(n):\n    n = 2 * n", call="print(twice(2))", expected="4"),
        variants={
            "never-returns": "never returns its answer: end the function with return",
            "path-without-return": "defines `{name}`, which can end without returning a value",
            "result-not-returned": "works out `{name}` and never returns it: add a return statement",
            "recursive-result-dropped": "drops the result of its own recursive call: return it",
        },
    ),
    Cause(
        "fails-test-assertion",
        "functions",
        "gives a wrong answer, which an assertion in the test rejects",
        CauseExample("def twice(n):\n    return n * n", call="assert twice(3) == 6\nprint('ok')", expected="ok"),
        variants={
            "quoted": "gives a wrong answer, and fails the test's `{claim}`",
        },
    ),
    Cause(
        "prints-instead-of-returning",
        "functions",
        "prints the result but gives None: use `return` in place of print()",
        CauseExample("def twice(n):\n    print(2 * n)", call="print(twice(2))", expected="4"),
    ),
    Cause(
        "endless-recursion",
        "recursion",
        "calls itself without end: add a base case that every call moves towards",
        CauseExample("def down(n):\n    return down(n - 1)\nprint(down(3))"),
        variants={
            "no-base-case": "calls `{name}` again with no way to stop: add a base case before it",
            "same-arguments": "calls `{name}` with the same arguments: move towards the base case",
            "recursion-grows": "calls itself with a larger number: move towards the base case",
            "steps-past-base-case": "may step past its base case: test it with <=, not ==",
        },
    ),
)
