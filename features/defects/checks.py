"""A check is a small test on one type of node, with its cause and advice."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.defects.snippet import Snippet
from misstep.features.program.nodes import line_of

Test = TypeVar("Test", bound=Callable[[Snippet, Any], object])

_LONGEST_NAME = 80


@dataclass(frozen=True)
class _Check:
    on: tuple[type[ast.AST], ...]
    cause: str
    variant: str
    hint: bool
    exception: str | None
    test: Callable[[Snippet, Any], object]


class Checks:
    """The checks of one module. Calling it gives a decorator that registers one."""

    def __init__(self) -> None:
        self._checks: list[_Check] = []

    def __call__(
        self,
        on: type[ast.AST] | tuple[type[ast.AST], ...],
        cause: str,
        variant: str = "",
        hint: bool = False,
        exception: str | None = None,
    ) -> Callable[[Test], Test]:
        """Register a test. It returns something false, True, a name for the message's `{name}`, or the node to blame.

        `cause` and `variant` pick a message from the catalogue of causes.
        A hint is a habit that sound code often has too. A test runs on every node of its type, so what it needs of a
        whole block, scope or variable must be cached.
        """

        advise(cause, variant, name="")  # so that a message which the catalogue lacks fails on import

        def register(test: Test) -> Test:
            self._checks.append(_Check(on if isinstance(on, tuple) else (on,), cause, variant, hint, exception, test))
            return test

        return register

    def findings(self, snippet: Snippet) -> Iterator[Finding]:
        for check in self._checks:
            for node in snippet.index.all(*check.on):
                if result := check.test(snippet, node):
                    name = result[:_LONGEST_NAME] if isinstance(result, str) else ""
                    line = line_of(result if isinstance(result, ast.AST) else node)
                    advice = advise(check.cause, check.variant, name=name)
                    yield Finding(check.exception, line, advice, not check.hint)
