"""The builder from end to end: acquire, filter, sample, label, remove duplicates, write."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from misstep.features.program.errors import InputError
from misstep.pipelines.corpus.defects import analysers, cleaning, labelling, rules, stackoverflow
from misstep.pipelines.corpus.defects.generator import generate
from misstep.pipelines.corpus.defects.judged import from_starter
from misstep.pipelines.corpus.defects.record import RECORD_FILE, BuildRecord, Funnel
from misstep.pipelines.corpus.defects.repositories import from_repositories
from misstep.pipelines.corpus.defects.sample import REPOSITORIES, STACK_OVERFLOW, STARTER, TEMPLATES, Sample
from misstep.pipelines.corpus.defects.stackexchange import StackExchange
from misstep.pipelines.corpus.defects.tables import SET_ASIDE, read_corrections
from misstep.pipelines.data.writing import write_json_lines
from misstep.pipelines.model.taxonomy import DEFECTS
from misstep.pipelines.support import progress
from misstep.pipelines.support.files import check_writable, replacing_in, write_text

_SAMPLES_FILE = "submissions.jsonl.xz"
_SET_ASIDE_FILE = "set-aside.jsonl.xz"
_SOURCES = (TEMPLATES, STARTER, REPOSITORIES, STACK_OVERFLOW)


@dataclass(frozen=True)
class Sources:
    """`snippets` is a table of Stack Overflow code; `questions` is how many to take from `api`."""

    templates: bool = True
    repositories: Sequence[Path] = ()
    snippets: Path | None = None
    api: StackExchange | None = None
    questions: int = 0
    starter: bool = False


def build(
    folder: Path, sources: Sources, corrections: Path | None = None, limit: int | None = None, seed: int = 0
) -> BuildRecord:
    """Write a corpus into `folder`. `limit` bounds what is labelled of the repositories, and of Stack Overflow.

    The classes are left as unequal as they come: a model rebalances its own training rows.
    """
    for name in (_SAMPLES_FILE, _SET_ASIDE_FILE, RECORD_FILE):
        check_writable(folder / name, [sources.snippets, corrections])
    versions = analysers.versions()
    corrected = read_corrections(corrections) if corrections else {}

    dropped: dict[str, Counter[str]] = {source: Counter() for source in _SOURCES}
    acquired = list(map(cleaning.tidied, _acquire(sources, seed, dropped[REPOSITORIES])))
    filtered = _without(acquired, dict(enumerate(map(cleaning.unfit, acquired))), dropped)
    if not filtered:
        raise InputError(
            "No source gave a snippet that can be used; add --repository or --snippets, or use the templates."
        )
    sampled = _without(filtered, _beyond(limit, filtered, seed), dropped)

    messages = analysers.analyse(sample.code for sample in sampled)
    verdicts = [rules.verdict(messages[sample.code]) for sample in sampled]
    settled = [labelling.labelled(*pair, corrected) for pair in zip(sampled, verdicts, strict=True)]
    labelled = _without(settled, {i: SET_ASIDE for i, one in enumerate(settled) if one.label == SET_ASIDE}, dropped)
    final = _without(labelled, cleaning.duplicates(labelled), dropped)

    if unused := sorted(corrected.keys() - {sample.id for sample in sampled}):
        progress.say(f"Corrections in {corrections} that match no sample: {len(unused):,}, such as {unused[0]}.")
    stages = (acquired, filtered, sampled, labelled, final)
    funnels = (_funnel(source, stages, reasons) for source, reasons in dropped.items())
    record = BuildRecord(
        seed,
        versions,
        tuple(funnel for funnel in funnels if funnel.acquired),
        labelling.agreement(sampled, verdicts),
        labelling.doubts(sampled, verdicts),
        len(corrected) - len(unused),
    )
    set_aside = [sample for sample in settled if sample.label == SET_ASIDE]
    with replacing_in(folder) as (scratch,):
        for name, samples in ((_SAMPLES_FILE, final), (_SET_ASIDE_FILE, set_aside)):
            write_json_lines(scratch / name, ({"id": one.id, **asdict(one)} for one in samples), ensure_ascii=True)
        write_text(scratch / RECORD_FILE, f"{json.dumps(asdict(record), indent=1)}\n")
    return record


def _acquire(sources: Sources, seed: int, unread: Counter[str]) -> Iterator[Sample]:
    if sources.templates:
        yield from generate(seed)
    if sources.starter:
        yield from from_starter()
    if sources.snippets:
        yield from stackoverflow.from_file(sources.snippets)
    if sources.repositories:
        yield from from_repositories(sources.repositories, unread)
    if sources.api:
        yield from stackoverflow.from_questions(sources.api.questions(sources.questions))


def _without(
    samples: Sequence[Sample], reasons: Mapping[int, str | None], dropped: Mapping[str, Counter[str]]
) -> list[Sample]:
    """The samples for which no reason is given. The others are counted in `dropped`."""
    for position, reason in reasons.items():
        if reason:
            dropped[samples[position].source][reason] += 1
    return [sample for position, sample in enumerate(samples) if not reasons.get(position)]


def _beyond(limit: int | None, samples: Sequence[Sample], seed: int) -> dict[int, str]:
    """The samples past the limit. They are chosen by content, so a larger limit keeps all that a smaller one does."""
    if limit is None:
        return {}
    order = sorted(range(len(samples)), key=lambda i: hashlib.sha256(f"{seed} {samples[i].id}".encode()).digest())
    surplus = ([i for i in order if samples[i].source == source][limit:] for source in (REPOSITORIES, STACK_OVERFLOW))
    return {position: "beyond the limit" for positions in surplus for position in positions}


def _funnel(source: str, stages: Sequence[Sequence[Sample]], dropped: Counter[str]) -> Funnel:
    acquired, filtered, sampled, *last = (Counter(s.label for s in stage if s.source == source) for stage in stages)
    labelled, final = ({leaf: counts[leaf] for leaf in DEFECTS.leaves} for counts in last)
    return Funnel(source, acquired.total(), filtered.total(), sampled.total(), labelled, final, dict(dropped))
