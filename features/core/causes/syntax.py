"""Programs that do not compile."""

from misstep.features.core.causes.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "invalid-syntax",
        "syntax",
        "is not valid Python: look for a missing or extra symbol here or on the line before",
        CauseExample("x = 1 +"),
        variants={
            "complaint": "is not valid Python: {complaint}",
        },
    ),
    Cause(
        "not-utf-8",
        "syntax",
        "holds text that is not UTF-8: save the file as UTF-8",
        CauseExample("print('caf\udce9')"),  # the byte of é in Windows-1252
    ),
    Cause(
        "invisible-character",
        "syntax",
        "holds an invisible {name}: delete it",
        CauseExample("x\u200b = 1"),
        variants={
            "space": "holds an invisible {name}: type a plain space",
        },
    ),
    Cause(
        "foreign-character",
        "syntax",
        "has `{character}`, a {name}: remove it, or put it inside quotes",
        CauseExample("print（1)"),
        variants={
            "look-alike": "has `{character}`, a {name}: type `{plain}` with an English keyboard layout",
        },
    ),
    Cause(
        "missing-colon",
        "syntax",
        "opens a block, so it must end with a colon: add `:` after the header",
        CauseExample("if True\n    print(1)"),
        variants={
            "guessed": "opens a block but has no colon: add `:`",
        },
    ),
    Cause(
        "unclosed-bracket",
        "syntax",
        "opens a `{bracket}` that is never closed: add the closing bracket",
        CauseExample("print(1"),
    ),
    Cause(
        "stray-bracket",
        "syntax",
        "has a `{bracket}` that closes nothing: remove it, or add the opening bracket",
        CauseExample("print(1))"),
    ),
    Cause(
        "mismatched-bracket",
        "syntax",
        "closes a `{opening}` with `{closing}`: check that each bracket has its partner",
        CauseExample("print([1)"),
    ),
    Cause(
        "unclosed-quote",
        "syntax",
        "starts a string that never ends: add the closing quote",
        CauseExample("print('hi)"),
    ),
    Cause(
        "python-2-call",
        "syntax",
        "uses `{name}` without brackets: write {name}(...)",
        CauseExample("print 'hi'"),
        variants={
            "print-statement": "uses Python 2's `print` statement: write print(...)",
            "exec-statement": "uses Python 2's `exec` statement: write exec(...)",
        },
        aliases=("print-statement", "exec-statement"),
    ),
    Cause(
        "assignment-as-comparison",
        "syntax",
        "uses `=` where it cannot assign: compare with `==`",
        CauseExample("if x = 1:\n    print(x)"),
    ),
    Cause(
        "missing-comma",
        "syntax",
        "has two values side by side: put a comma or an operator between them",
        CauseExample("print(1 2)"),
    ),
    Cause(
        "outside-function",
        "syntax",
        "uses `{word}` outside a function: indent it, or print",
        CauseExample("return 1"),
    ),
    Cause(
        "outside-loop",
        "syntax",
        "uses `{word}` outside a loop: check its indentation",
        CauseExample("break"),
    ),
    Cause(
        "leading-zero",
        "syntax",
        "writes a number with a leading zero: remove the zero, or use quotes",
        CauseExample("month = 09"),
        variants={
            "old-octal": "writes an octal number as Python 2 did: start it with `0o`, or drop the zero",
        },
        aliases=("old-octal",),
    ),
    Cause(
        "number-joined-to-name",
        "syntax",
        "runs a number into letters: add an operator such as `*`",
        CauseExample("y = 2x"),
    ),
    Cause(
        "bad-target",
        "syntax",
        "assigns to a value: put a variable left of `=`",
        CauseExample("for 1 in [1]:\n    pass"),
    ),
    Cause(
        "try-without-except",
        "syntax",
        "follows a `try` block that has no `except`: add one",
        CauseExample("try:\n    x = 1\nprint(x)"),
    ),
    Cause(
        "stray-backslash",
        "syntax",
        "has a `\\` outside a string: remove it, or divide with `/`",
        CauseExample("x = 6 \\ 2"),
    ),
    Cause(
        "else-if",
        "syntax",
        "says `else if`: Python spells it `elif`",
        CauseExample("else if x:\n    pass"),
    ),
    Cause(
        "else-with-condition",
        "syntax",
        "gives `else` a condition: use `elif`, or drop the condition",
        CauseExample("else x > 1:\n    pass"),
    ),
    Cause(
        "else-without-if",
        "syntax",
        "has an `else` with no `if` above it: line it up with its `if`",
        CauseExample("x = 1\nelse:\n    x = 2"),
    ),
    Cause(
        "foreign-operator",
        "syntax",
        "uses another language's operator: write `and`, `or` or `not`",
        CauseExample("x = True && False"),
        variants={
            "increment": "uses `{operator}`, which Python lacks: write `+= 1` or `-= 1`",
        },
    ),
    Cause(
        "misspelt-comparison",
        "syntax",
        "misspells a comparison: write `<=`, `>=`, `==` or `!=`",
        CauseExample("if x => 2:\n    print(x)"),
        variants={
            "diamond-operator": "uses Python 2's `<>`: write `!=`",
        },
        aliases=("diamond-operator",),
    ),
    Cause(
        "tabs-and-spaces",
        "indentation",
        "mixes tabs and spaces in its indentation: use spaces only",
        CauseExample("if True:\n\tx = 1\n        y = 2"),
    ),
    Cause(
        "missing-indent",
        "indentation",
        "should start the block that line {line} opens: indent it, or write that block's body",
        CauseExample("if True:\nprint(1)"),
    ),
    Cause(
        "stray-indent",
        "indentation",
        "is indented for no reason: line it up with the code before it",
        CauseExample("x = 1\n    y = 2"),
    ),
    Cause(
        "uneven-indent",
        "indentation",
        "does not line up with any earlier line: give it the indentation of its block",
        CauseExample("if True:\n    x = 1\n  y = 2"),
    ),
    Cause(
        "beyond-limits",
        "limits of the analysis",
        "cannot be analysed: {why}",
        CauseExample("x = " + "-" * 600 + "1"),
    ),
)
