"""Snippets with one known defect, and their corrected twins, from model-written templates. No code is run."""

import re
from collections.abc import Iterator
from random import Random
from textwrap import indent

from misstep.features.program.lexer import lex
from misstep.pipelines.corpus.defects.notation import DEFECT_MARK, Fragment, Speller, TemplateInput, read, take_side
from misstep.pipelines.corpus.defects.sample import MODEL_WRITTEN, OWN_LICENCE, TEMPLATES, Sample
from misstep.pipelines.model.taxonomy import CORRECT_CODE, DEFECTS

_DEFECTS_PER_TEMPLATE = 13
_TWINS_PER_TEMPLATE = 7
_MAX_LINES = 40
_MAX_DRAWS = 1_000

_LEADING_IMPORTS = re.compile(r"\A(?:(?:import|from) (?!=).*\n|\n)*")
_DEFINITION = re.compile(r"^(?:def |class |async def |@)", re.MULTILINE)
_FUNCTION_HEAD = re.compile(r"^(?:async )?def .*\n", re.MULTILINE)
_RESULT = re.compile(r"^( *)=> (.*)$", re.MULTILINE)
_WORD_OR_PROSE = re.compile(r"""f?"[^"\n]*"|#.*|(?<![\w.])\w+\b(?!=)""")
_PYTHON_3_ONLY = re.compile(r'\bf"|->|: (?:int|str|Optional)\b|async |yield from|\) from |^\*, |end=')
_INDENT = "    "


def generate(seed: int = 0) -> list[Sample]:
    """Every template's samples and twins. No two of a template differ in names and literals alone.

    A sample's `label` is the template's intent, and its `group` is the template, which it shares with the twins. Its
    `line` is where the mend begins, which is not always where a failure would show. A twin has none.
    """
    samples: list[Sample] = []
    for label in DEFECTS.leaves:
        if label == CORRECT_CODE:
            continue
        family = label.split()[0].lower()
        for name, text in read(family).items():
            template = f"{family}/{name}"
            samples += _variants(template, text, label, _DEFECTS_PER_TEMPLATE, seed)
            samples += _variants(template, text, CORRECT_CODE, _TWINS_PER_TEMPLATE, seed)
    # Two templates can mend to the same few lines.
    return list({sample.code: sample for sample in samples}.values())


def _variants(template: str, text: str, label: str, count: int, seed: int) -> Iterator[Sample]:
    random = Random(f"{seed} {template} {label}")
    evidence = f"{'the mended twin' if label == CORRECT_CODE else 'the defect'} of template {template}"
    shapes: set[tuple[str, ...]] = set()
    for _ in range(_MAX_DRAWS):
        marked = _Layout(random, python2="/python2-" in template).sample(text, mended=label == CORRECT_CODE)
        code = marked.replace(DEFECT_MARK, "")
        shape = tuple(kind for kind, _ in lex(code))
        if shape in shapes or code.count("\n") > _MAX_LINES:
            continue
        shapes.add(shape)
        line = None if label == CORRECT_CODE else marked.count("\n", 0, marked.index(DEFECT_MARK)) + 1
        yield Sample(code, TEMPLATES, template, OWN_LICENCE, "", MODEL_WRITTEN, label, line, (evidence,))
        if len(shapes) == count:
            return
    raise ValueError(f"The template {template} gives fewer than {count} different samples.")


class _Layout:
    """Puts defect-free code around a template. That code is chosen without regard to the template's class."""

    def __init__(self, random: Random, *, python2: bool) -> None:
        self._python2 = python2
        self._drawn: set[str] = set()
        self._random = random
        self._speller = Speller(random)
        # One draw for the whole sample, so that some are bare and some are crowded.
        self._busyness = random.choice((0.1, 0.4, 1.0, 1.0, 1.5))

    def sample(self, text: str, *, mended: bool) -> str:
        core = self._speller.fragment(text)
        code = take_side(core.code, mended=mended)
        body = _LEADING_IMPORTS.sub("", code)
        imports = code.removesuffix(body).split("\n")
        if _DEFINITION.search(body):
            parts = [self._definitions(body)]
        else:
            used = tuple(given for given in core.inputs if re.search(rf"\b{given.name}\b", body))
            place = self._random.choices((self._script, self._function, self._method), (3, 5, 2))[0]
            parts = [place(self._block(Fragment(body, used)))]
        for _ in range(2):
            if self._sometimes(0.2):
                parts.insert(self._random.randint(0, len(parts)), self._draw("neighbours").code)
        body = self._random.choice(("\n\n", "\n\n\n")).join(part.strip("\n") for part in parts)
        code = f"{self._header(imports, body)}{body}\n"
        return code.replace('"', "'") if "'" not in code and self._random.random() < 0.3 else code

    def _sometimes(self, chance: float) -> bool:
        return self._random.random() < chance * self._busyness

    def _draw(self, kind: str) -> Fragment:
        while True:
            text = self._random.choice(read("surroundings")[kind])
            if text not in self._drawn and not (self._python2 and _PYTHON_3_ONLY.search(text)):
                break
        if kind == "neighbours":  # a second copy could redefine the first
            self._drawn.add(text)
        return self._speller.fragment(text + "\n")

    def _maybe(self, kind: str, chance: float) -> str:
        return self._draw(kind).code if self._sometimes(chance) else ""

    def _block(self, core: Fragment) -> Fragment:
        """The template among other statements, perhaps inside a condition, `try` or `with`."""
        code, inputs = self._maybe("comments", 0.15) + core.code.rstrip("\n") + "\n", core.inputs
        head, arrow, result = code.rpartition("\n=> ")
        if arrow and self._sometimes(0.3):
            after = self._draw("statements")
            code, inputs = f"{head}\n{after.code}=> {result}", inputs + after.inputs
        if self._sometimes(0.2):
            wrapper = self._draw("wrappers")
            code, inputs = wrapper.code.replace("    ...\n", indent(code, _INDENT)), inputs + wrapper.inputs
        for chance in (0.55, 0.3, 0.15):
            if self._sometimes(chance):
                before = self._draw("statements")
                gap = self._random.choice(("", "", "\n"))
                code, inputs = self._maybe("comments", 0.1) + before.code + gap + code, before.inputs + inputs
        return Fragment(code, inputs)

    def _hand_on(self, code: str, kind: str) -> str:
        form = self._draw(kind).code.rstrip("\n")
        return _RESULT.sub(lambda result: indent(form.replace("...", result[2]), result[1]), code)

    def _script(self, block: Fragment) -> str:
        code = _assignments(block.inputs) + self._hand_on(block.code, "outputs")
        return 'if __name__ == "__main__":\n' + indent(code, _INDENT) if self._sometimes(0.1) else code

    def _function(self, block: Fragment) -> str:
        name = self._speller.text("$fn")
        code = self._maybe("decorators", 0.08) + self._def(name, block)
        if self._random.random() < 0.15:
            code += f"\n\nprint({name}({', '.join(given.value for given in block.inputs)}))\n"
        return code

    def _method(self, block: Fragment) -> str:
        held = tuple(given for given in block.inputs if self._random.random() < 0.6)
        code = _on_self(block.code, {given.name for given in held})
        passed = tuple(given for given in block.inputs if given not in held)
        method = self._def(self._speller.text("$fn"), Fragment(code, passed), "self")
        if self._random.random() < 0.5:
            return method  # as it looks when cut from its class
        if held:
            stores = "".join(f"{_INDENT}self.{given.name} = {given.name}\n" for given in held)
            method = f"def __init__(self, {', '.join(given.name for given in held)}):\n{stores}\n{method}"
        return self._speller.text("class $cls:\n") + indent(self._maybe("docstrings", 0.3) + method, _INDENT)

    def _def(self, name: str, block: Fragment, *first: str) -> str:
        hinted = not self._python2 and self._random.random() < 0.35
        parameters = [
            *first,
            *(f"{given.name}: {given.annotation}" if hinted else given.name for given in block.inputs),
        ]
        if self._sometimes(0.15):
            parameters.append(self._draw("parameters").code.rstrip("\n"))
        returns = ""
        if hinted and self._random.random() < 0.6:
            returns = " -> Any" if _RESULT.search(block.code) else " -> None"
        body = self._maybe("docstrings", 0.45) + self._hand_on(block.code, "returns")
        return f"def {name}({', '.join(parameters)}){returns}:\n{indent(body, _INDENT)}"

    def _definitions(self, code: str) -> str:
        """A template that brings its own functions or classes, with more in its first function."""
        opening = self._maybe("docstrings", 0.45)
        if self._sometimes(0.4):
            statement = self._draw("statements")
            opening += _assignments(statement.inputs) + statement.code
        code = _FUNCTION_HEAD.sub(lambda head: head[0] + indent(opening, _INDENT), code, count=1)
        return self._hand_on(code, "outputs")

    def _header(self, imports: list[str], body: str) -> str:
        setup = "logger = logging.getLogger(__name__)\n\n" if "logger." in body else ""
        # A template's own import, such as `import collections.abc`, replaces the usual one.
        lines = [line for line in _needed_imports(setup + body) if not any(_binds(own, line) for own in imports)]
        lines += filter(None, imports)
        lines.sort(key=lambda line: (line.startswith("from"), line))
        block = "\n".join(lines) + self._random.choice(("\n", "\n\n", "\n\n\n")) if lines else ""
        return self._maybe("preambles", 0.06) + block + setup


def _assignments(inputs: tuple[TemplateInput, ...]) -> str:
    return "".join(f"{given.name} = {given.value}\n" for given in inputs)


def _on_self(code: str, names: set[str]) -> str:
    """The code with these names read from `self`."""

    def move(match: re.Match[str]) -> str:
        if match[0].startswith('f"'):
            return re.sub(r"{.*?}", lambda field: _on_self(field[0], names), match[0])
        return f"self.{match[0]}" if match[0] in names else match[0]

    return _WORD_OR_PROSE.sub(move, code)


def _needed_imports(code: str) -> list[str]:
    vocabulary = read("vocabulary")
    words = {(word[0], code.startswith(".", word.end())) for word in _WORD_OR_PROSE.finditer(code)}
    modules = [f"import {module}" for module in vocabulary["modules"].split() if (module, True) in words]
    return modules + [line for name, line in vocabulary["imports"].items() if words & {(name, True), (name, False)}]


def _binds(own: str, usual: str) -> bool:
    """Whether a template's import already binds the module that the usual import would."""
    module = usual.split()[-1]
    return re.match(rf"import (?:\w+ as )?{module}\b", own) is not None
