"""Statements that do not compile because a part is missing, misspelt or not Python."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "missing-value",
        "syntax",
        "has nothing after `{word}`: finish the expression, or remove the `{word}`",
        CauseExample("x = 1 +"),
        variants={
            "before": "has nothing before `{word}`: put a variable or a value there",
            "between": "has two operators in a row: put a value between them, or remove one",
            "comparison": "leaves out one side of a comparison: repeat `{name}` after `and` or `or`",
            "index": "has empty [ ] after `{name}`: put an index in them, or remove them",
            "slice": "has the slice `{old}` with nothing to take it from: put the list or text before the `[`",
            "comprehension": "has nothing before `for`: say what to collect, as in `[x for x in items]`",
        },
    ),
    Cause(
        "missing-operator",
        "syntax",
        "has two values side by side after `{before}`: is an operator, a comma or a bracket missing?",
        CauseExample("x = a b"),
        variants={
            "product": "multiplies without `*`: write it between the two values",
            "assignment": "has a name and a value with no `=` between them: add it",
            "braces": "uses {{ }} in a calculation: group with ( ), and write `*` to multiply",
            "dot": "has no dot between the text and its method: add `.`",
        },
    ),
    Cause(
        "missing-brackets",
        "syntax",
        "uses `{name}` without round brackets: write `{name}({value})`",
        CauseExample("for i in range 3:\n    print(i)"),
        variants={
            "comprehension": "has a `for` inside an expression with no brackets around it: put it in [ ]",
            "several": "compares `{old}` at once: put each side in round brackets, or join comparisons with `and`",
        },
    ),
    Cause(
        "missing-quotes",
        "syntax",
        "has the text `{text}` with no quotes around it: add them",
        CauseExample("name = input(Your name)"),
    ),
    Cause(
        "missing-condition",
        "syntax",
        "has `{old}` with no condition: say what to test before the colon",
        CauseExample("if:\n    pass"),
        variants={
            "elif": "has `elif` with no condition: give it one, or use `else`",
        },
    ),
    Cause(
        "missing-keyword",
        "syntax",
        "opens a block with no keyword: start it with `{new}`",
        CauseExample("x > 1:\n    print(x)"),
        variants={
            "def": "defines a function without `def`: start the line with it",
            "space": "runs a keyword into the next word: put a space between them",
        },
    ),
    Cause(
        "misspelt-keyword",
        "syntax",
        "says `{old}`: did you mean `{new}`?",
        CauseExample("whlie True:\n    pass"),
    ),
    Cause(
        "repeated-keyword",
        "syntax",
        "has an extra `{word}` inside its condition: remove it",
        CauseExample("if a or if b:\n    pass"),
    ),
    Cause(
        "split-operator",
        "syntax",
        "has a space inside `{new}`: remove it",
        CauseExample("x + = 1"),
    ),
    Cause(
        "stray-symbol",
        "syntax",
        "has a `{old}` that does not belong there: remove it",
        CauseExample("print(1,, 2)"),
        variants={
            "colon": "ends with a colon, but is no `if`, loop or `def`: remove the colon",
            "for-space": "has a dot after its keyword: put a space in its place",
            "early-colon": "has a colon straight after its keyword: the colon goes at the end of the line",
        },
    ),
    Cause(
        "two-statements",
        "syntax",
        "holds two statements: start the second on a new line",
        CauseExample("a = 1 b = 2"),
    ),
    Cause(
        "bad-name",
        "syntax",
        "uses `{word}` as a name, but Python reserves that word: choose another",
        CauseExample("class = 7"),
        variants={
            "separator": "has a space or a hyphen in a name: join the words with `_`",
            "space": "has a space between `{name}` and a number: remove it if they are one name, or add an operator",
            "digit": "has the name `{name}`, which starts with a digit: start it with a letter",
        },
    ),
    Cause(
        "malformed-for",
        "syntax",
        "has a `for` with no `in`: write `for item in items:`",
        CauseExample("for i:\n    pass"),
        variants={
            "in": "has no `in` after the loop's variable: write `for item in items:`",
            "variable": "has a `for` with no variable: write `for item in items:`",
            "condition": "gives `for` a condition: test with `if`, repeat with `while`, or write `for item in items:`",
            "in-condition": "has a `for` where a condition belongs: write the loop and the test on separate lines",
            "two": "joins two loops with `{old}`: put one inside the other, or use zip()",
            "counting": "writes a `for` as C or Java does: write `for i in range(n):`",
        },
    ),
    Cause(
        "malformed-def",
        "syntax",
        "defines a function with no name: write `def name(parameters):`",
        CauseExample("def (x):\n    pass"),
        variants={
            "brackets": "defines a function with no brackets: write `def name(parameters):`",
            "parameter": (
                "has a value or an expression as a parameter: use plain names here, and give the values in the call"
            ),
            "order": "has a parameter with no default after one that has a default: put those with defaults last",
            "repeated": "has two parameters called `{name}`: rename one",
        },
    ),
    Cause(
        "malformed-call",
        "syntax",
        "gives an unnamed argument after a named one: put those with `=` last",
        CauseExample("print(end='', 1)"),
        variants={
            "repeated": "gives the argument `{name}` twice: remove one",
            "name": "has no plain name before an `=` in a call: check for a missing comma, or compare with `==`",
            "generator": "has a `for` among several arguments: put it in its own brackets",
        },
    ),
    Cause(
        "malformed-dictionary",
        "syntax",
        "has a dictionary item that is not a pair: write each as `key: value`",
        CauseExample("ages = {'ann': 7, 'bob', 8}"),
        variants={
            "brackets": "writes `key: value` pairs in [ ]: a dictionary needs {{ }}",
        },
    ),
    Cause(
        "bad-import",
        "syntax",
        "is not a whole import: write `import module` or `from module import name`",
        CauseExample("import sqrt from math"),
        variants={
            "star": "uses `import *` inside a function: move it to the top of the program",
        },
    ),
    Cause(
        "missing-else",
        "syntax",
        "has an `if` inside an expression with no `else`: write `a if condition else b`",
        CauseExample("x = 1 if True"),
    ),
    Cause(
        "misplaced-global",
        "syntax",
        "declares `{name}` {word} too late, or for a parameter: declare it first in the function, or rename it",
        CauseExample("def f():\n    n = 1\n    global n"),
        variants={
            "nonlocal": (
                "uses `nonlocal` with no such variable in a function around it: use `global`, or pass the value in"
            ),
        },
    ),
    Cause(
        "malformed-f-string",
        "syntax",
        "has an f-string whose {{ }} do not each hold one whole expression: check the braces and the quotes inside",
        CauseExample("print(f'{1 +}')"),
    ),
    Cause(
        "format-outside-string",
        "syntax",
        "has the format `{old}` outside a string: write it as in f'{{value:.2f}}'",
        CauseExample("print(x:.2f)"),
    ),
    Cause(
        "bad-escape",
        "syntax",
        "has a `\\` in a string that starts no valid escape: write `\\\\`, or put `r` before the string",
        CauseExample("path = 'C:\\Users'"),
    ),
    Cause(
        "not-python",
        "syntax",
        "is a command for the terminal, not Python: run it there, and remove it from the program",
        CauseExample("pip install requests"),
        variants={
            "notebook": "is a notebook's command, which plain Python does not have: remove it",
            "prompt": "starts with the shell's `>>>` prompt: remove it",
            "fence": "is a Markdown code fence: remove it",
        },
    ),
    Cause(
        "foreign-syntax",
        "syntax",
        "is written as in C or Java: Python has no types before names, and opens a block with `:`",
        CauseExample("int main() {\n}"),
        variants={
            "comment": "starts a comment with `{old}`: Python's comments start with `#`",
            "braces": "opens a block with `{{`: end the line with `:`, and indent the block",
            "do": "uses `do`, which Python lacks: write `while True:` and leave with `break`",
            "type": "puts `{word}` before a name: Python needs no declaration, so remove it",
            "cast": "converts as C does: write `{new}`",
            "except": (
                "names an exception after a comma: write `except Error as name:`, or put several errors in brackets"
            ),
            "then": "ends its header with `{old}`: Python needs only a colon there",
        },
    ),
)
