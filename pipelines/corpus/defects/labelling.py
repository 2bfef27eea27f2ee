"""Settles each sample's label from its template, the analysers and the corrections, and says how far they agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from misstep.pipelines.corpus.defects.record import Agreement, Doubt
from misstep.pipelines.corpus.defects.rules import DOUBTFUL, AnalyserVerdict, outranks
from misstep.pipelines.corpus.defects.sample import STARTER, TEMPLATES, Sample
from misstep.pipelines.corpus.defects.tables import SET_ASIDE
from misstep.pipelines.model.taxonomy import CORRECT_CODE, DEFECTS

_DOUBTS_KEPT = 25


def labelled(sample: Sample, verdict: AnalyserVerdict, corrections: Mapping[str, tuple[str, str]]) -> Sample:
    """The sample with a class or SET_ASIDE.

    A template's defect stands, since linters miss many; its twin must break no class's rule. A judge's verdict
    stands unless the analysers name a class that comes before it.
    """
    if sample.source == STARTER:
        if outranks(verdict.label, sample.label):
            sample = replace(sample, label=verdict.label, line=verdict.line)
    elif sample.source != TEMPLATES:
        label = SET_ASIDE if verdict.label == DOUBTFUL else verdict.label
        sample = replace(sample, label=label, line=verdict.line)
    elif sample.label == CORRECT_CODE and verdict.label not in (CORRECT_CODE, DOUBTFUL):
        sample = replace(sample, label=SET_ASIDE)
    sample = replace(sample, evidence=(*sample.evidence, *verdict.evidence))
    if sample.id not in corrections:
        return sample
    label, reason = corrections[sample.id]
    note = f"corrected from {sample.label}" + (f": {reason}" if reason else "")
    line = sample.line if label == sample.label else None
    return replace(sample, label=label, line=line, evidence=(note, *sample.evidence))


def agreement(samples: Sequence[Sample], verdicts: Sequence[AnalyserVerdict]) -> tuple[Agreement, ...]:
    """What the analysers said of the templates' samples. `samples` are as their sources gave them."""
    of_templates = [pair for pair in zip(samples, verdicts, strict=True) if pair[0].source == TEMPLATES]
    rows = []
    for label in DEFECTS.leaves:
        said = Counter(verdict.label for sample, verdict in of_templates if sample.label == label)
        if total := said.total():
            same, silent, doubtful = (said.pop(heading, 0) for heading in (label, CORRECT_CODE, DOUBTFUL))
            rows.append(Agreement(label, total, same, silent, doubtful, said.total()))
    return tuple(rows)


def doubts(samples: Sequence[Sample], verdicts: Sequence[AnalyserVerdict]) -> tuple[Doubt, ...]:
    """Templates that the analysers contradict, then samples that break the rules of several classes."""
    found: dict[str, Doubt] = {}
    for sample, verdict in sorted(zip(samples, verdicts, strict=True), key=lambda pair: pair[0].source != TEMPLATES):
        label = labelled(sample, verdict, {}).label if sample.source == STARTER else sample.label or verdict.label
        rivals = [one for one in (verdict.label, *verdict.rivals) if one not in (label, CORRECT_CODE, DOUBTFUL)]
        if rivals and (verdict.label != label or sample.source != TEMPLATES):
            evidence = next(line for line in verdict.evidence if line.endswith(f"({rivals[0]})"))
            found.setdefault(sample.group, Doubt(sample.id, sample.group, label, rivals[0], evidence))
    return tuple(found.values())[:_DOUBTS_KEPT]
