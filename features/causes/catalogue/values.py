"""Values of the wrong type, and arithmetic."""

from misstep.features.causes.catalogue.cause import Cause, CauseExample

CAUSES = (
    Cause(
        "text-plus-number",
        "types",
        "joins text and a number: convert {number} with str()",
        CauseExample("age = 7\nprint('age: ' + age)"),
        variants={
            "either": "joins text and a number: convert {text} with int(), or {number} with str()",
        },
    ),
    Cause(
        "text-compared-with-number",
        "types",
        "compares text with a number: convert {text} with int()",
        CauseExample("print('5' > 3)"),
        variants={
            "input": "uses `{operator}` on {kind} and {other}: input() gives text, so convert it with int() or float()",
        },
    ),
    Cause(
        "arithmetic-on-text",
        "types",
        "does arithmetic on text or a list: convert it with int() or float() first",
        CauseExample("print('5' - 1)"),
        variants={
            "input": "uses `{operator}` on {kind} and {other}: input() gives text, so convert it with int() or float()",
            "operator": "applies {operator} to {kind} and {other}: convert text with int() or float() first",
            "text-modulo": "applies % to text: convert {what} with int()",
        },
    ),
    Cause(
        "wrong-operands",
        "types",
        "uses `{operator}` on {kind} and {other}, which do not go together: check what each side holds",
        CauseExample("print([1] + 2)"),
        variants={
            "joined": "joins {kind} to another kind of value with `+`: convert it, or use append()",
            "bad-operands": "applies {operator} to {kind} and {other}: check what each side holds",
            "append": "applies + to {kind} and {other}: to add one item, use append()",
            "power": "applies ^ to a decimal number: for a power, write **",
            "bitwise": "applies {operator} to a decimal number: to join conditions, write `and` or `or`",
            "sign": "puts a sign before {kind}: a number is needed",
            "sum": "sums items that are each {kind}: convert them to numbers",
            "bad-comparison": "asks which is larger of {kind} and {other}: compare two values of one kind",
            "extreme": "gives {name}() a number and something else: convert it",
            "in-text": "looks for {kind} in text: convert it with str()",
            "mixed-operands": "combines values of kinds that do not go together: convert one",
        },
    ),
    Cause(
        "none-as-value",
        "types",
        "uses `.{name}` on {what}, which is None: methods such as append() and sort() give None",
        CauseExample("a = [2, 1].sort()\na.append(3)"),
        variants={
            "result": "uses `{operator}` on {kind} and {other}: a function without `return` gives None",
            "operand": "applies {operator} to {kind} and {other}: give {what} a value first",
            "attribute-of-none": (
                "uses `.{name}` on {what}, which is None and has none: methods such as append() and sort() return None"
            ),
            "maybe-none": "uses {what}, which may be None: give it a value on every path",
            "maybe-attribute": "uses `.{name}` on {what}, which may be None",
            "none-on-first-pass": "uses {what}, which is still None: start it at a value",
            "result-may-be-none": "uses a result that is None when nothing is found: test it first",
            "none-used": "uses `{name}`, which is None since sort() and its kin return nothing",
            "no-result": (
                "uses `{name}`, which is None as {method}() on line {line} gives nothing back: call it with no `=`"
            ),
            "sorted": "uses `{name}`, which is None as sort() on line {line} gives nothing back: use sorted()",
        },
    ),
    Cause(
        "whole-number-needed",
        "types",
        "uses {kind} {purpose}: use a whole number",
        CauseExample("print([1, 2][2 / 2])"),
        variants={
            "decimal": "uses {kind} {purpose}: divide with // or use int()",
            "text": "uses {kind} {purpose}: convert it with int()",
            "maybe-decimal": "may use a decimal number {purpose}: divide with // or use int()",
            "not-an-integer": "gives {kind} where a whole number is needed: use int(), len() or `//`",
            "index-not-integer": "uses {kind} as an index: an index is a whole number, so use int() or `//`",
            "quotient": "needs a whole number, but `/` gives a decimal: use `//`",
            "pair": "puts a comma inside [ ]: give each index its own brackets, as in `grid[0][1]`, or slice with `:`",
            "text-index": "uses text as an index: convert it with int(), or use a dictionary to look things up by name",
        },
    ),
    Cause(
        "number-needed",
        "types",
        "gives {kind} to {name}(): convert it to a number",
        CauseExample("print(abs('5'))"),
        variants={
            "unnamed": "gives {kind} to a function that needs a number: convert it",
        },
    ),
    Cause(
        "bad-conversion",
        "types",
        "gives {kind} to {name}(): it needs text or a number",
        CauseExample("print(int(['1', '2']))"),
        variants={
            "list": "gives {kind} to {name}(): convert each item instead",
            "function": "gives {kind} to {name}(): add () to call it",
            "needs-text": "gives {kind} to {name}(), which needs text",
            "base": "gives int() a base with a number: a base only goes with text",
            "character": "gives ord() something other than one character",
            "converts-a-collection": "converts {kind} to one number: convert each item by itself",
        },
    ),
    Cause(
        "no-length",
        "types",
        "asks for the length of {kind}: convert it with list() or str() first",
        CauseExample("print(len(123))"),
        variants={
            "number": "takes len() of {what}, which is {kind}: convert it with str() to count its digits",
            "named": "takes len() of {what}, which is {kind}: it has no length",
            "none": "asks for the length of None: a function without `return`, or a method such as sort(), gives None",
        },
    ),
    Cause(
        "no-such-attribute",
        "types",
        "uses `.{name}` on {what}, but {kind} has none: check the name, and what the value holds",
        CauseExample("'cab'.sort()"),
        variants={
            "misspelt": "uses `.{name}` on {what}, but {kind} has none: did you mean `.{meant}`?",
            "value": "uses `.{name}` on {what}, which is {kind} and has none: check the name and the value",
            "module": "uses `{module}.{name}`, which does not exist: check its spelling",
            "function": "uses `.{name}` on the function `{function}` itself: call it first, with ()",
            "class": "uses `.{name}`, which the class never defines: check its spelling",
            "set": "sets `.{name}` on {kind}, which cannot have it: to call a method, use ( )",
            "attribute-never-set": "reads `{name}`, which the class never sets: check its spelling",
        },
    ),
    Cause(
        "division-by-zero",
        "arithmetic",
        "divides by zero: handle that case before dividing",
        CauseExample("count = 0\nprint(4 / count)"),
        variants={
            "named": "divides by zero: check {what} first",
            "counter": "divides by {what}, which starts at 0: start at 1",
            "divisor-may-be-zero": "divides by {what}, which may be 0: check it",
            "divides-by-length": "divides by a length that may be 0: handle the empty case first",
            "first-pass": "divides by zero on the first pass, as `{name}` starts at 0: start at 1",
            "untested": "divides by zero: test the divisor first",
        },
    ),
    Cause(
        "text-needed",
        "text",
        "gives {kind} to {name}(): convert it with str()",
        CauseExample("print('a1'.replace(1, 'b'))"),
        variants={
            "unnamed": "gives {kind} where text is needed: convert it with str()",
        },
    ),
    Cause(
        "joins-non-text",
        "text",
        "gives join() {kind} among its items: convert them with map(str, ...)",
        CauseExample("print(' '.join([1, 2]))"),
        variants={
            "each": "joins items that are each {kind}: convert each with str()",
        },
    ),
    Cause(
        "empty-separator",
        "text",
        "splits at an empty separator: for the characters, use list()",
        CauseExample("print('abc'.split(''))"),
    ),
    Cause(
        "bad-format",
        "text",
        "has a format that does not suit its values: make them match",
        CauseExample("price = '2.5'\nprint(f'{price:.2f}')"),
        variants={
            "code": "formats {kind} with `{code}`: convert it first",
            "fields": "has more {{}} than values to put in them: make them match",
            "lone-percent": "has a % with no format letter after it: write %% for a percent sign",
            "count": "has {placeholders} % placeholders for {values} values: make them match",
            "text": "formats text as a number: convert it with int() or float() first",
        },
    ),
)
