"""What a build did: corpus.json, which lies beside the samples and feeds the report."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from misstep.features.program.errors import InputError

RECORD_FILE = "corpus.json"


@dataclass(frozen=True)
class Funnel:
    """How many of one source's samples were left after each stage."""

    source: str
    acquired: int
    filtered: int
    sampled: int
    labelled: Mapping[str, int]
    final: Mapping[str, int]
    """Like `labelled`, by class."""
    dropped: Mapping[str, int]
    """By reason."""

    @property
    def set_aside(self) -> int:
        return self.sampled - sum(self.labelled.values())


@dataclass(frozen=True)
class Agreement:
    """What the analysers said of the samples that templates made for one class."""

    label: str
    samples: int
    same_class: int
    no_defect: int
    doubtful: int
    another_class: int


@dataclass(frozen=True)
class Doubt:
    id: str
    group: str
    label: str
    rival: str
    evidence: str


@dataclass(frozen=True)
class BuildRecord:
    seed: int
    analysers: Mapping[str, str]
    funnels: tuple[Funnel, ...]
    agreement: tuple[Agreement, ...]
    doubts: tuple[Doubt, ...]
    """The labels most in doubt, one for each group."""
    corrected: int = 0

    @property
    def share_set_aside(self) -> float:
        """The share that was set aside, out of the samples that reached the analysers."""
        return sum(funnel.set_aside for funnel in self.funnels) / sum(funnel.sampled for funnel in self.funnels)


def read_record(folder: Path) -> BuildRecord | None:
    """The record of the build in this folder; None if there is none."""
    path = folder / RECORD_FILE
    if not path.is_file():
        return None
    try:
        return TypeAdapter(BuildRecord).validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"{path} is damaged; build the corpus again, or delete that file.") from error
