"""Names, scope, imports and functions."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "undefined-name",
        "names and scope",
        "uses `{name}`, which is not defined",
        CauseExample("print(speed)"),
        variants={
            "undefined-in-whole-program": "uses a name that nothing gives a value",
            "local-of-another-function": "uses `{name}`, which exists only inside a function: should it be returned?",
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
        "uses `{name}` where it has no value yet",
        CauseExample("print(total)\ntotal = 0"),
        variants={
            "used-before-definition": "uses `{name}` before it is defined",
            "local-before-set": "uses `{name}` before this function has set it",
            "local-before-assignment": "uses `{name}` before giving it a value",
            "global-assigned-in-function": (
                "uses `{name}`, which is local because the function assigns it: "
                "did you mean the one outside, with `global {name}`?"
            ),
            **dict.fromkeys(
                ("assigned-only-in-if", "assigned-only-in-branch", "assigned-only-in-try"),
                "uses `{name}`, which only gets a value on some paths: does it need a starting value?",
            ),
            "assigned-only-in-loop": (
                "uses `{name}`, which only gets a value inside a loop that may not run: does it need a starting value?"
            ),
            "assigned-later-in-loop": (
                "uses `{name}`, which has no value until later in the loop: does it need a starting value?"
            ),
            "deleted": "uses `{name}` after `del` removed it on line {line}",
        },
    ),
    Cause(
        "missing-self",
        "names and scope",
        "uses `{name}`, which belongs to the class and is no variable here: did you mean `self.{name}`?",
        CauseExample("class A:\n    def f(self):\n        return 1\n    def g(self):\n        return f()\nA().g()"),
        variants={
            "tried": "leaves out the object that `{name}` belongs to",
        },
    ),
    Cause(
        "shadowed-builtin",
        "names and scope",
        "calls `{name}`, but a variable has taken that name: can the variable have another name?",
        CauseExample("sum = 0\nprint(sum([1, 2]))"),
        variants={
            "tried": "gives a variable the name `{name}`, which hides Python's own function",
            "function": "gives a function the name `{name}`, which hides Python's own",
        },
    ),
    Cause(
        "missing-import",
        "imports",
        "uses `{name}`, which is not defined: add `import {name}`",
        CauseExample("print(math.pi)"),
        variants={
            "member": (
                "uses `{name}`, which is not defined: did you mean the one in `{module}`, which must be imported?"
            ),
            "prefix": "uses a name that is not defined: did you mean `{name}`?",
            "tried": "lacks an import",
            "no-prefix": "leaves out the module's name",
            "namesake": "imports only `{name}` from the module of that name, not the module itself",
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
            "tried": "imports a part of a module as if it were one",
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
        "does not define `{name}`, which the test uses",
        CauseExample("def dubble(n):\n    return 2 * n", call="print(twice(2))", expected="4"),
        variants={
            "misspelt": "does not define `{name}`, which the test uses: is `{written}` meant to be it?",
            "missing-definition": "does not define `{name}`, which the tests use",
        },
    ),
    Cause(
        "wrong-arguments",
        "functions",
        "calls `{name}` with arguments that it does not take",
        CauseExample("def add(a, b):\n    return a + b\nprint(add(1))"),
        variants={
            "argument-count": "calls `{name}` with {mismatch}",
            "wrong-parameters": "defines `{name}`, but the tests call it with {mismatch}",
            "no-initialiser": "gives arguments to a class that has no __init__ to take them",
            "too-few": "gives too few arguments to {name}()",
            "too-many": "gives too many arguments to {name}()",
            "unknown-keyword": "gives {name}() `{keyword}=`, which it does not take",
            "no-keywords": "names an argument of {name}(), which takes none by name",
            "method-without-self": "defines a method with no `self`: add it as the first parameter",
            "parameters": "has other parameters than its callers give it",
            "from-test": "defines `{name}` so that it cannot take the test's arguments",
        },
    ),
    Cause(
        "not-callable",
        "functions",
        "calls {what}, which is {kind}",
        CauseExample("a = [1, 2]\nprint(a(0))"),
        variants={
            "number": "calls {what}, which is {kind}: did you mean to multiply, with `*`?",
            "collection": "calls {what}, which is {kind}: did you mean to pick an item, with [ ]?",
        },
    ),
    Cause(
        "function-not-called",
        "functions",
        "names a function without calling it: did you mean to call it, with ()?",
        CauseExample("def greet():\n    print('hi')\ngreet"),
        variants={
            "operand": "calculates with the function `{name}` itself: did you mean to call it, with ()?",
            "method-not-called": "compares the method `{name}` itself: did you mean to call it, with ()?",
            "tried": "names `{name}` without calling it, so nothing happens",
        },
    ),
    Cause(
        "returns-nothing",
        "functions",
        "gives None, not the value expected",
        CauseExample("def twice(n):\n    n = 2 * n", call="print(twice(2))", expected="4"),
        variants={
            "never-returns": "never returns its answer: is a `return` missing?",
            "path-without-return": "defines `{name}`, which can end without returning a value",
            "result-not-returned": "works out `{name}` and never returns it: is a `return` missing?",
            "recursive-result-dropped": "drops the result of its own recursive call: should it be returned?",
            "at-end": "is the end of `{name}`, which gets there without returning a value",
        },
    ),
    Cause(
        "wrong-file",
        "files",
        "writes something else to `{name}` than is expected",
        CauseExample(
            "open('n.txt', 'w').write('1')\nprint('saved')",
            expected="saved",
            reference="open('n.txt', 'w').write('2')\nprint('saved')",
        ),
        variants={
            "drawing": "draws another figure than is expected",
            "missing": "does not write the file `{name}`",
        },
    ),
    Cause(
        "fails-test-assertion",
        "functions",
        "gives a wrong answer, which an assertion in the test rejects",
        CauseExample("def twice(n):\n    return n * n", call="assert twice(3) == 6\nprint('ok')", expected="ok"),
        variants={
            "quoted": "gives a wrong answer, and fails the test's `{claim}`",
            "message": "gives a wrong answer, of which the test says `{claim}`",
            "doctest": "gives {claim}",
            "described": "fails a test, since {claim}",
        },
    ),
    Cause(
        "prints-instead-of-returning",
        "functions",
        "prints the result but gives None: should it return the result?",
        CauseExample("def twice(n):\n    print(2 * n)", call="print(twice(2))", expected="4"),
    ),
    Cause(
        "endless-recursion",
        "recursion",
        "makes calls that nest too deeply, as a recursion that does not end does",
        CauseExample("def down(n):\n    return down(n - 1)\nprint(down(3))"),
        variants={
            "no-base-case": "calls `{name}` again with no way to stop: is a base case missing?",
            "same-arguments": "calls `{name}` with the same arguments",
            "recursion-grows": "calls itself with a larger number",
            "steps-past-base-case": "may step past its base case: should the test be `<=`?",
        },
    ),
)
