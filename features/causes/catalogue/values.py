"""Values of the wrong type, and arithmetic."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "text-plus-number",
        "types",
        "joins text and a number: should {number} be converted with str()?",
        CauseExample("age = 7\nprint('age: ' + age)"),
        variants={
            "either": "joins text and a number: should {text} be converted with int(), or {number} with str()?",
        },
    ),
    Cause(
        "text-compared-with-number",
        "types",
        "compares text with a number: should {text} be converted with int()?",
        CauseExample("print('5' > 3)"),
        variants={
            "input": "uses `{operator}` on {kind} and {other}, which do not go together",
        },
    ),
    Cause(
        "arithmetic-on-text",
        "types",
        "does arithmetic that text and lists do not allow",
        CauseExample("print('5' - 1)"),
        variants={
            "input": "uses `{operator}` on {kind} and {other}, which do not go together",
            "operator": (
                "applies {operator} to {kind} and {other}, which do not go together: "
                "should the text be converted with int() or float()?"
            ),
            "text-modulo": "applies % to text: should {what} be converted with int()?",
        },
    ),
    Cause(
        "wrong-operands",
        "types",
        "uses `{operator}` on {kind} and {other}, which do not go together",
        CauseExample("print([1] + 2)"),
        variants={
            "joined": "adds {kind} to a list, a tuple or text with `+`, which joins only two of one kind",
            "bad-operands": "applies {operator} to {kind} and {other}, which do not go together",
            "append": "applies + to {kind} and {other}: did you mean to add one item, with append()?",
            "power": "applies ^ to a decimal number: did you mean a power, `**`?",
            "bitwise": "applies {operator} to a decimal number: did you mean `and` or `or`?",
            "sign": "puts a sign before {kind}: a number is needed",
            "sum": "sums items that are each {kind}: should they be converted to numbers?",
            "bad-comparison": "asks which is larger of {kind} and {other}",
            "extreme": "gives {name}() a number and something else",
            "in-text": "looks for {kind} in text, where only text can be found",
            "mixed-operands": "combines values of kinds that do not go together",
            "item-added": "adds one item to a list as if it were another list",
        },
    ),
    Cause(
        "none-as-value",
        "types",
        "uses `.{name}` on {what}, which is None",
        CauseExample("a = [2, 1].sort()\na.append(3)"),
        variants={
            "result": "uses `{operator}` on {kind} and {other}, which do not go together",
            "operand": "applies {operator} to {kind} and {other}, which do not go together",
            "attribute-of-none": "uses `.{name}` on {what}, which is None and has none",
            "maybe-none": "uses {what}, which may be None",
            "maybe-attribute": "uses `.{name}` on {what}, which may be None",
            "none-on-first-pass": "uses {what}, which is still None",
            "result-may-be-none": "uses a result that is None when nothing is found",
            "none-used": "uses `{name}`, which is None since sort() and its kin return nothing",
            "no-result": (
                "uses `{name}`, which is None as {method}() on line {line} gives nothing back: "
                "did you mean to call it with no `=`?"
            ),
            "sorted": (
                "uses `{name}`, which is None as sort() on line {line} gives nothing back: did you mean sorted()?"
            ),
        },
    ),
    Cause(
        "whole-number-needed",
        "types",
        "uses {kind} {purpose}, where a whole number is needed",
        CauseExample("print([1, 2][2 / 2])"),
        variants={
            "decimal": "uses {kind} {purpose}, where a whole number is needed: did you mean to divide with `//`?",
            "text": "uses {kind} {purpose}, where a whole number is needed",
            "maybe-decimal": "may use a decimal number {purpose}: did you mean to divide with `//`?",
            "not-an-integer": "gives {kind} where a whole number is needed",
            "index-not-integer": "uses {kind} as an index, where a whole number is needed",
            "quotient": "needs a whole number, but `/` gives a decimal: did you mean `//`?",
            "pair": (
                "has a comma inside [ ], which makes the index a tuple: "
                "did you mean to give each index its own brackets?"
            ),
            "text-index": "uses text as an index, where a whole number is needed",
        },
    ),
    Cause(
        "number-needed",
        "types",
        "gives {kind} to {name}(), which cannot take it",
        CauseExample("print(abs('5'))"),
        variants={
            "unnamed": "gives {kind} to a function that needs a number",
        },
    ),
    Cause(
        "bad-conversion",
        "types",
        "gives {kind} to {name}(), which cannot take it: it needs text or a number",
        CauseExample("print(int(['1', '2']))"),
        variants={
            "list": "gives {kind} to {name}(), which cannot take it: did you mean to convert each item?",
            "function": "gives {kind} to {name}(), which cannot take it: did you mean to call it, with ()?",
            "needs-text": "gives {kind} to {name}(), which needs text",
            "base": "gives int() a base with a number: a base only goes with text",
            "character": "gives ord() something other than one character",
            "converts-a-collection": "converts {kind} to one number",
        },
    ),
    Cause(
        "no-length",
        "types",
        "asks for the length of {kind}, which has none",
        CauseExample("print(len(123))"),
        variants={
            "number": "takes len() of {what}, which is {kind}",
            "named": "takes len() of {what}, which is {kind}: it has no length",
            "none": "asks for the length of None: did it come from a method such as sort(), which gives None?",
        },
    ),
    Cause(
        "no-such-attribute",
        "types",
        "uses `.{name}` on {what}, but {kind} has none",
        CauseExample("'cab'.sort()"),
        variants={
            "misspelt": "uses `.{name}` on {what}, but {kind} has none: did you mean `.{meant}`?",
            "value": "uses `.{name}` on {what}, which is {kind} and has none",
            "module": "uses `{module}.{name}`, which does not exist: is it spelt right?",
            "function": "uses `.{name}` on the function `{function}` itself: did you mean to call it first, with ()?",
            "class": "uses `.{name}`, which the class never defines: is it spelt right?",
            "set": "sets `.{name}` on {kind}, which cannot have it: did you mean to call it, with ( )?",
            "attribute-never-set": "reads `{name}`, which the class never sets: is it spelt right?",
        },
    ),
    Cause(
        "division-by-zero",
        "arithmetic",
        "divides by zero",
        CauseExample("count = 0\nprint(4 / count)"),
        variants={
            "named": "divides by zero",
            "counter": "divides by {what}, which starts at 0",
            "divisor-may-be-zero": "divides by {what}, which may be 0",
            "divides-by-length": "divides by a length that may be 0",
            "first-pass": "divides by zero on the first pass, as `{name}` starts at 0",
            "untested": "divides by zero",
        },
    ),
    Cause(
        "text-needed",
        "text",
        "gives {kind} to {name}(), which cannot take it",
        CauseExample("print('a1'.replace(1, 'b'))"),
        variants={
            "unnamed": "gives {kind} where text is needed",
        },
    ),
    Cause(
        "joins-non-text",
        "text",
        "gives join() {kind} among its items, which must all be text",
        CauseExample("print(' '.join([1, 2]))"),
        variants={
            "each": "joins items that are each {kind}: should each be converted with str()?",
        },
    ),
    Cause(
        "empty-separator",
        "text",
        "splits at an empty separator: did you want the characters, which list() gives?",
        CauseExample("print('abc'.split(''))"),
    ),
    Cause(
        "bad-format",
        "text",
        "has a format that does not suit its values",
        CauseExample("price = '2.5'\nprint(f'{price:.2f}')"),
        variants={
            "code": "formats {kind} with `{code}`",
            "fields": "has more {{}} than values to put in them",
            "lone-percent": "has a % with no format letter after it: write %% for a percent sign",
            "count": "has {placeholders} % placeholders for {values} values",
            "text": "formats text as a number",
        },
    ),
)
