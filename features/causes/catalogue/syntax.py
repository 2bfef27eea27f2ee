"""Programs that do not compile."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "invalid-syntax",
        "syntax",
        "is not valid Python: look for a missing or extra symbol here or on the line before",
        CauseExample("x = [1, 2] @@ 3"),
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
            "inline": "has no colon between the header and the statement after it: add `:`",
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
        variants={
            "apostrophe": "has an apostrophe that ends its string early: put the text in double quotes",
            "unpaired": "has a quote with no partner: put one at each end of the text, or remove it",
        },
    ),
    Cause(
        "python-2-call",
        "syntax",
        "uses `{name}` without brackets: write {name}(...)",
        CauseExample("print 'hi'"),
        variants={
            "print-statement": "uses Python 2's `print` statement: write print(...)",
            "exec-statement": "uses Python 2's `exec` statement: write exec(...)",
            "print": "uses `print` without brackets: write print(...)",
        },
    ),
    Cause(
        "assignment-as-comparison",
        "syntax",
        "uses `=` where it cannot assign: compare with `==`",
        CauseExample("if x = 1:\n    print(x)"),
        variants={
            "return": "assigns in a `return`: return just the value, or compare with `==`",
            "print-option": "gives `{word}=` to `return`, but only print() takes it: build the text, and return that",
        },
    ),
    Cause(
        "missing-comma",
        "syntax",
        "has two values side by side: put a comma or an operator between them",
        CauseExample("print(1 2)"),
        variants={
            "text": "has text and another value side by side: put a comma or `+` between them, or check the quotes",
            "other-symbol": "separates values with `{old}`: use a comma",
        },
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
    ),
    Cause(
        "number-joined-to-name",
        "syntax",
        "runs a number into letters: add an operator such as `*`, or remove the letters",
        CauseExample("y = 2x"),
    ),
    Cause(
        "bad-target",
        "syntax",
        "assigns to a value: put a variable left of `=`",
        CauseExample("1 = 2"),
        variants={
            "backwards": "assigns the wrong way round: the variable goes on the left, as in `{name} = ...`",
            "round-brackets": "stores into `{name}` with round brackets: write `{name}[{index}]`",
            "call": "assigns to the call `{old}`: put a variable left of `=`, and the calculation on the right",
            "constant": "assigns to `{old}`, which is a fixed value: choose another name",
        },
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
        variants={
            "last": "ends with a `\\`, which joins it to a line that is not there: remove it",
            "newline": "has `\\n` outside a string: put it inside quotes",
        },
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
        "has an `{word}` with no `{opener}` just above it: line it up with its `{opener}`, and indent all between them",
        CauseExample("x = 1\nelse:\n    x = 2"),
        variants={
            "after-else": (
                "has an `{word}` after the `else`, which must come last: reorder the branches, or use `elif` above"
            ),
        },
    ),
    Cause(
        "foreign-operator",
        "syntax",
        "uses another language's operator: write `and`, `or` or `not`",
        CauseExample("x = True && False"),
        variants={
            "increment": "uses `{operator}`, which Python lacks: write `+= 1` or `-= 1`",
            "power": "uses `{old}`, which Python lacks: for a power, write `**`",
            "factorial": "uses `!`, which Python lacks: for a factorial, use math.factorial()",
            "choice": "uses `? :`, which Python lacks: write `a if condition else b`",
        },
    ),
    Cause(
        "misspelt-comparison",
        "syntax",
        "misspells a comparison: write `<=`, `>=`, `==` or `!=`",
        CauseExample("if x => 2:\n    print(x)"),
        variants={
            "diamond-operator": "uses Python 2's `<>`: write `!=`",
            "words": "says `{old}`: Python spells it `{new}`",
            "known": "misspells a comparison: write `{new}` for `{old}`",
        },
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
        variants={
            "no-body": "opens a block that has nothing in it: write its body, indented, on the next line",
        },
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
        variants={
            "tabs": "does not line up, as some lines are indented with tabs and some with spaces: use spaces only",
        },
    ),
    Cause(
        "beyond-limits",
        "limits of the analysis",
        "cannot be analysed: {why}",
        CauseExample("x = " + "-" * 600 + "1"),
    ),
)
