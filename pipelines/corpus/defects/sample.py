"""One snippet, with everything needed to trace it."""

import hashlib
from dataclasses import dataclass

TEMPLATES = "templates"
REPOSITORIES = "repositories"
STACK_OVERFLOW = "stackoverflow"


@dataclass(frozen=True)
class Sample:
    """One snippet and its origin. Its `group` (a template, a file or a question) stays on one side of a split."""

    code: str
    source: str
    group: str
    licence: str
    link: str = ""
    author: str = ""
    label: str = ""
    line: int | None = None
    evidence: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """An id that is the same in every build with this code, so that a correction still applies to it."""
        digest = hashlib.blake2b(self.code.encode(errors="backslashreplace"), digest_size=6).hexdigest()
        return f"{self.source}-{digest}"
