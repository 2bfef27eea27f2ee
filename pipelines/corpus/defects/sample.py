"""One snippet, with everything needed to trace it."""

import hashlib
from dataclasses import dataclass

TEMPLATES = "templates"
REPOSITORIES = "repositories"
STACK_OVERFLOW = "stackoverflow"


@dataclass(frozen=True)
class Sample:
    """A `group` (a template, a file or a question) stays on one side of a split."""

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
        """The same in every build that holds this code, so that a correction keeps its hold."""
        digest = hashlib.blake2b(self.code.encode(errors="backslashreplace"), digest_size=6).hexdigest()
        return f"{self.source}-{digest}"
