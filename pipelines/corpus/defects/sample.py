"""One snippet, with everything needed to trace it."""

import hashlib
from dataclasses import dataclass

TEMPLATES = "templates"
STARTER = "starter"
REPOSITORIES = "repositories"
STACK_OVERFLOW = "stackoverflow"

OWN_LICENCE = "as misstep's own files"
MODEL_WRITTEN = "model-written"


@dataclass(frozen=True)
class Sample:
    """One snippet and its origin. Its `group` (template, exercise, file or question) stays whole in a split."""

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
