"""Finds the rows that belong to one problem, under whatever ids its variants were set."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from sklearn.feature_extraction.text import TfidfVectorizer

from misstep.features.program.lexer import lex
from misstep.features.program.markup import statement_text
from misstep.pipelines.data.dataset import Dataset

# Below these sizes, unrelated problems are alike by chance: "TODO", `print(int(input()))`.
_BYTES_FOR_EQUAL_STATEMENTS = 12
_BYTES_FOR_SIMILAR_STATEMENTS = 40
_TOKENS_FOR_EQUAL_REFERENCES = 12
_TOKENS_FOR_EQUAL_SHAPES = 25

_SIMILAR_ALONE = 0.8
_SIMILAR_WITH_EQUAL_SHAPES = 0.5
_SHAPES_UNDER_A_PLACEHOLDER = 8
"""A statement set over more different solutions than this ("See the handout") describes none of them."""

_LONE_LETTER = re.compile(r"(?<![a-z])[a-z](?![a-z])")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_NOT_WORDING = re.compile(r"[^\w+*/%<>=-]")


@dataclass(frozen=True)
class _Setting:
    """One way in which a problem was set. Parts too slight to tell problems apart are empty."""

    problem: str
    group: str
    wording: str
    reference: tuple[str, ...]
    shape: tuple[str, ...]


def problem_groups(dataset: Dataset) -> NDArray[np.intp]:
    r"""A number for each row, the same for all variants of a problem, counted in order of first appearance.

    Problems are joined, transitively, by the data's own groups, by equal or nearly equal statements, and by references
    that differ at most in names and constants. Rows that name no problem at all are grouped by their code's shape.

    Parameters
    ----------
    dataset : Dataset
        What `load_data` returns.

    Returns
    -------
    ndarray of shape (n_rows,)
        Group numbers, to pass as `groups` to scikit-learn's splitters.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from misstep.pipelines import load_data, problem_groups
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "course.csv")
    ...     _ = table.write_text("problem,code\nsum,x = 1\nmean,x = 2\nsum,x = 3\n")
    ...     data = load_data(table, labelled=False)
    >>> problem_groups(data).tolist()
    [0, 1, 0]
    """
    frame = dataset.frame
    contexts = list(
        zip(*(frame[name].tolist() for name in ("problem", "group", "statement", "reference")), strict=True)
    )
    position = {context: number for number, context in enumerate(dict.fromkeys(contexts))}
    settings = [_setting(dataset, *context) for context in position]

    variants = DisjointSet(range(len(settings)))
    for one, other in _links(settings):
        variants.merge(one, other)

    numbers: dict[Hashable, int] = {}
    groups = np.empty(len(frame), dtype=np.intp)
    for row, (context, code) in enumerate(zip(contexts, frame["code"].tolist(), strict=True)):
        key = variants[position[context]] if any(context) else code_shape(code)
        groups[row] = numbers.setdefault(key, len(numbers))
    return groups


def code_shape(code: str) -> tuple[str, ...]:
    """A program's tokens without its comments, its constants or its author's choice of names."""
    names: dict[str, int] = {}
    shape: list[str] = []
    for kind, text in lex(code):
        if kind == "NAME":
            is_attribute = shape[-1:] == ["."]
            shape.append(text if is_attribute else f"#{names.setdefault(text, len(names))}")
        elif kind != "COMMENT":
            shape.append(kind)
    return tuple(shape)


def _setting(dataset: Dataset, problem: str, group: str, statement: str, reference: str) -> _Setting:
    if known := dataset.problems.get(problem):
        statement, reference = statement or known.exercise.statement, reference or known.exercise.reference
        group = group or known.group
    wording = _wording(statement)
    tokens = tuple(text if text.strip() else kind for kind, text in lex(reference) if kind != "COMMENT")
    is_trivial = len(tokens) < _TOKENS_FOR_EQUAL_REFERENCES
    return _Setting(
        problem,
        group,
        wording if _size(wording) >= _BYTES_FOR_EQUAL_STATEMENTS else "",
        () if is_trivial else tokens,
        () if is_trivial else code_shape(reference),
    )


def _wording(statement: str) -> str:
    text = unicodedata.normalize("NFKC", statement_text(statement)).casefold()
    return _NOT_WORDING.sub("", _LONE_LETTER.sub("x", text))


def _size(wording: str) -> int:
    """The wording's length in bytes, as a Chinese character says about as much as three letters."""
    return len(wording.encode("utf-8", errors="replace"))


def _links(settings: Sequence[_Setting]) -> Iterator[tuple[int, int]]:
    shapes_under: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
    for setting in settings:
        shapes_under[setting.wording].add(setting.shape)
    placeholders = {wording for wording, shapes in shapes_under.items() if len(shapes) > _SHAPES_UNDER_A_PLACEHOLDER}
    wordings = ["" if setting.wording in placeholders else setting.wording for setting in settings]

    yield from _equal(setting.problem for setting in settings)
    yield from _equal(setting.group for setting in settings)
    yield from _equal(wordings)
    yield from _equal(setting.reference for setting in settings)
    yield from _equal(s.shape if len(s.shape) >= _TOKENS_FOR_EQUAL_SHAPES else () for s in settings)
    for one, other, similarity in _similar(wordings):
        both_long = min(_size(wordings[one]), _size(wordings[other])) >= _BYTES_FOR_SIMILAR_STATEMENTS
        equal_shapes = bool(settings[one].shape) and settings[one].shape == settings[other].shape
        if equal_shapes or (both_long and similarity >= _SIMILAR_ALONE):
            yield one, other


def _equal(keys: Iterable[Hashable]) -> Iterator[tuple[int, int]]:
    first: dict[Hashable, int] = {}
    for number, key in enumerate(keys):
        if key:
            yield first.setdefault(key, number), number


def _similar(wordings: Sequence[str], block: int = 500) -> Iterator[tuple[int, int, float]]:
    """Pairs of statements that share much of their text, with their cosine. Text that many share counts for less."""
    numbers = [number for number, wording in enumerate(wordings) if wording]
    if len(numbers) < 2:
        return
    texts = [f"  {_NUMBER.sub('0', wordings[number])} " for number in numbers]
    vectors = TfidfVectorizer(analyzer="char", ngram_range=(3, 4), binary=True).fit_transform(texts)
    for start in range(0, len(numbers), block):
        cosines = (vectors[start : start + block] @ vectors.T).tocoo()
        close = (cosines.data >= _SIMILAR_WITH_EQUAL_SHAPES) & (cosines.row + start < cosines.col)
        for row, column, cosine in zip(cosines.row[close], cosines.col[close], cosines.data[close], strict=True):
            yield numbers[start + row], numbers[column], float(cosine)
