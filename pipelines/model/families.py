"""The built-in feature families, and which of them each kind of evidence may use."""

from collections.abc import Iterable

from misstep.features.families.base import Family
from misstep.features.families.defects import Compatibility, Logic, Performance, Runtime, Security
from misstep.features.families.difference import ReferenceDifference
from misstep.features.families.dry_run import DryRun, RunsPrograms
from misstep.features.families.flow import Flow
from misstep.features.families.learnt_tests import LearntTests
from misstep.features.families.neighbours import Neighbours
from misstep.features.families.ngrams import TokenNgrams
from misstep.features.families.parsing import ParseOutcome
from misstep.features.families.shape import TreeShape
from misstep.features.families.snippet_run import SnippetRun
from misstep.features.families.tfidf import CodeTfidf, JudgeTfidf
from misstep.features.program.errors import InputError
from misstep.pipelines.model.taxonomy import PYMETA, Evidence, Taxonomy
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice, require_engine

_STATIC = (ParseOutcome, TreeShape, TokenNgrams, CodeTfidf, ReferenceDifference, Flow, Neighbours)
_BY_EVIDENCE: dict[Evidence, tuple[type[Family], ...]] = {
    Evidence.STATIC: _STATIC,
    Evidence.DRY_RUN: (*_STATIC, DryRun),
    Evidence.JUDGED: (*_STATIC, JudgeTfidf),
}
# Flow analysis comes in through Runtime and Logic, which pass over what a fragment leaves undefined.
_SNIPPETS: tuple[type[Family], ...] = (ParseOutcome, Compatibility, Security, Runtime, Logic, Performance)
_SNIPPETS_BY_EVIDENCE: dict[Evidence, tuple[type[Family], ...]] = {
    Evidence.STATIC: _SNIPPETS,
    Evidence.DRY_RUN: (*_SNIPPETS, SnippetRun),
}
_LEARNT: tuple[type[Family], ...] = (LearntTests,)
_ALL: list[tuple[type[Family], ...]] = [*_BY_EVIDENCE.values(), *_SNIPPETS_BY_EVIDENCE.values(), _LEARNT]

BUILT_IN = {kind.family: kind for kinds in _ALL for kind in kinds}
"""Model files name families by these keys, so a released key stays."""


def is_built_in(family: Family) -> bool:
    """False for a user's own extractor, even one that derives from ours or takes its name."""
    return family.family in BUILT_IN and type(family).__module__.startswith("misstep.")


def family_names(evidence: Evidence | str, taxonomy: Taxonomy) -> list[str]:
    """The families of this evidence, from the simplest to the deepest."""
    allowed = _BY_EVIDENCE if taxonomy == PYMETA else _SNIPPETS_BY_EVIDENCE
    if evidence not in allowed:
        raise InputError(
            f"The {taxonomy.name} classes have no {str(evidence)!r} evidence; choose {' or '.join(allowed)}."
        )
    return [kind.family for kind in allowed[Evidence(evidence)]]


def possible_evidences(taxonomy: Taxonomy, engine: EngineChoice = DEFAULT_ENGINE) -> list[Evidence]:
    """Those that may be asked for. No judge gives the seven classes."""
    return default_evidences(taxonomy, engine) if taxonomy == PYMETA else list(_SNIPPETS_BY_EVIDENCE)


def default_evidences(taxonomy: Taxonomy, engine: EngineChoice = DEFAULT_ENGINE) -> list[Evidence]:
    """A snippet is run only where that is asked for."""
    if taxonomy != PYMETA:
        return [Evidence.STATIC]
    if engine.name == DEFAULT_ENGINE.name and (obstacle := engine.obstacle()):
        progress.say(obstacle)
        return [Evidence.STATIC, Evidence.JUDGED]
    return list(Evidence)


def usual_evidence(taxonomy: Taxonomy, engine: EngineChoice = DEFAULT_ENGINE) -> Evidence:
    return Evidence.DRY_RUN if Evidence.DRY_RUN in default_evidences(taxonomy, engine) else Evidence.STATIC


def require_runnable(families: Iterable[Family]) -> None:
    """Raises an InputError if a family has no engine. It starts nothing."""
    for choice in _engine_choices(families):
        choice.engine()


def require_engines(families: Iterable[Family]) -> None:
    """For long work. It also makes the engines ready, which a worker process would do out of the user's sight."""
    for choice in _engine_choices(families):
        require_engine(choice)


def _engine_choices(families: Iterable[Family]) -> list[EngineChoice]:
    return [family.engine for family in families if isinstance(family, RunsPrograms)]
