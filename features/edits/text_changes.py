"""Changes to text: its wording, its fields, the prompts, and the form in which a value is printed."""

import ast
import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from misstep.features.edits.draft import Change, Draft, together
from misstep.features.program.edit import Splices
from misstep.features.program.nodes import called_name, text_of

_FIELD = re.compile(r"\{[^{}]*\}|%[.\d]*[sdf]")
_SIMILAR_TEXT = 55  # of 100
_LONGEST_OUTPUT = 400
_FORMS = {
    "number-format": ("int({})",),
    "wrong-case": ("str({}).lower()", "str({}).upper()"),
    "wrong-punctuation": ("*{}",),
}


def texts(draft: Draft) -> Iterator[Change]:
    respelt: dict[ast.Constant, Change] = {}
    for node in draft.all(ast.Constant):
        parent = draft.parent[node]
        if not isinstance(node.value, str) or isinstance(parent, ast.Expr) or called_name(parent) == "input":
            continue
        old, line = node.value, node.lineno
        if not isinstance(parent, ast.JoinedStr):
            if any(f"{{{name}" in old for name in draft.variables(node)):
                yield Change(draft.layout.wrap([node], "f", ""), line, 10, "missing-f-prefix")
            yield from _unquoted(draft, node, old)
        is_foreign = old not in draft.reference.texts
        for new in [*_as_expected(draft, old), *_other_wordings(old, draft.reference.texts)]:
            likeness = fuzz.ratio(old.lower(), new.lower())
            weight = 4 + likeness / 25 if is_foreign and likeness > _SIMILAR_TEXT else 1 + is_foreign
            if splices := _reworded(draft, node, new):
                change = Change(splices, line, weight, "wrong-text", "case" if old.lower() == new.lower() else "")
                yield change
                if weight > (respelt[node].weight if node in respelt else 4):
                    respelt[node] = change
    yield from together(list(respelt.values()))


def prompts(draft: Draft) -> Iterator[Change]:
    """Only a grader that marks prompts gives these a chance."""
    if not draft.is_graded_strictly:
        return
    wanted = [text_of(call.args[0]) for call in draft.reference.index.calls.get("input", ()) if call.args]
    changes = []
    for call in draft.index.calls.get("input", ()):
        if call.args and isinstance(node := call.args[0], ast.Constant) and (old := text_of(node)) not in wanted:
            if draft.reference.program.tree and not wanted:
                changes.append(Change(draft.put(node, ""), call.lineno, 9, "wrong-prompt", "unwanted"))
            for new in sorted([*wanted, *_as_expected(draft, old)], key=lambda text: -fuzz.ratio(old, text))[:1]:
                variant = "space" if old.split() == new.split() else "wording"
                changes.append(Change(_reworded(draft, node, new), call.lineno, 9, "wrong-prompt", variant))
    yield from together(changes)
    yield from changes


def printed_forms(draft: Draft) -> Iterator[Change]:
    """For a value that is right, and only printed in another form."""
    for form in _FORMS.get(draft.symptom, ()):
        values = [call.args[-1] for call in draft.index.calls.get("print", ()) if call.args]
        changes = [
            Change(draft.put(value, form.format(draft.text(value))), value.lineno, 5, draft.symptom)
            for value in values
            if not isinstance(value, ast.Constant | ast.Starred | ast.List)
        ]
        yield from changes
        yield from together(changes)


def _unquoted(draft: Draft, node: ast.Constant, text: str) -> Iterator[Change]:
    """For a variable or a number that was written inside quotes."""
    parent = draft.parent[node]
    if text.isdecimal() and isinstance(parent, ast.Compare) and text == str(int(text[:9])):
        yield Change(draft.put(node, text), node.lineno, 5, "never-equal", "quoted")
    for name in draft.variables(node):
        if name not in text:
            continue
        if re.fullmatch(rf"{name}(\[\w+\])?", text):
            alike = [one for one in draft.all(ast.Constant) if one.value == text and one.lineno == node.lineno]
            yield Change(draft.put(node, text), node.lineno, 6, "wrong-text", "quoted", name)
            yield Change(draft.layout.replace(alike, text), node.lineno, 6, "wrong-text", "quoted", name)
        elif len(name) > 1 and f"{{{name}" not in text and draft.text(node)[0] in "'\"":
            marked, count = re.subn(rf"\b{name}\b", f"{{{name}}}", draft.text(node))
            if count == 1:
                yield Change(draft.put(node, f"f{marked}"), node.lineno, 3, "wrong-text", "quoted", name)


def _as_expected(draft: Draft, old: str) -> list[str]:
    """The text with its words as the expected output has them. It takes over no number, which would be an answer."""
    words = max(_FIELD.split(old), key=len)
    actual, expected = draft.actual[:_LONGEST_OUTPUT], draft.case.expected[:_LONGEST_OUTPUT]
    start = actual.find(words)
    if start < 0 or not words.strip() or (words in expected and not draft.is_graded_strictly):
        return []
    end, new = start + len(words), ""
    for kind, first, last, their_first, their_last in SequenceMatcher(None, actual, expected, False).get_opcodes():
        if kind == "equal":
            new += actual[max(first, start) : max(min(last, end), start)]
        elif start <= first and last <= end:
            new += expected[their_first:their_last]
    new = new.rstrip("\n")
    is_sound = (
        re.findall(r"\d", new) == re.findall(r"\d", words) and fuzz.ratio(words.lower(), new.lower()) > _SIMILAR_TEXT
    )
    return [old.replace(words, new, 1)] if is_sound and new != words else []


def _other_wordings(old: str, wanted: list[str]) -> list[str]:
    """The reference's texts, with the student's own way of putting a value into them."""
    found = []
    own_field = _FIELD.search(old)
    for text in wanted:
        words = _FIELD.split(text)[0]
        if own_field:
            found += [_FIELD.sub(lambda _: own_field[0], text), words + own_field[0], f"{words} {own_field[0]}"]
        else:
            found += [words, words.rstrip(), f"{words.rstrip()} "]
    return [text for text in dict.fromkeys(found) if text != old]


def _reworded(draft: Draft, node: ast.Constant, new: str) -> Splices:
    parent = draft.parent[node]
    if isinstance(parent, ast.JoinedStr):  # its parts have no positions of their own
        whole, old = draft.text(parent), str(node.value)
        return draft.put(parent, whole.replace(old, new, 1)) if old in whole[2:] and new.isprintable() else ()
    uses_double_quotes = draft.text(node).endswith('"') and '"' not in new
    return draft.put(node, f'"{repr(new)[1:-1]}"' if uses_double_quotes else repr(new))
