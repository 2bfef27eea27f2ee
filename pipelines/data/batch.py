"""Rows gathered into a Dataset, with their labels settled and the rows that were left out counted."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from misstep.features.program.errors import InputError
from misstep.features.program.program import parse
from misstep.pipelines.data import labels
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.dataset import COLUMNS, OTHER_LANGUAGE, Dataset, UnreadWork
from misstep.pipelines.data.outcomes import Outcome
from misstep.pipelines.data.rows import SubmissionRow
from misstep.pipelines.data.tables import Skip
from misstep.pipelines.model.taxonomy import NO_ERROR, Taxonomy

_REFUSALS_NAMED = 20
_ID, _CODE, _PROBLEM = map(COLUMNS.index, ("id", "code", "problem"))
_LABEL, _ERRORS, _PASSED = map(COLUMNS.index, ("label", "errors", "passed"))


@dataclass
class Batch:
    origin: str
    labelled: bool = False
    """Whether a row needs a label, and a label must be a known one."""
    rows: list[list[str]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    unread: list[UnreadWork] = field(default_factory=list)
    _judged: list[tuple[str, Outcome]] = field(default_factory=list)
    _refused: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _damaged: int = 0
    _unjudged: dict[str, str] = field(default_factory=dict)

    def add(self, record: SubmissionRow | Skip) -> None:
        if isinstance(record, Skip):
            self.skipped[record.reason] += 1
            self.unread += [record.work] if record.work else []
            if record.name and (record.always_named or len(self._refused[record.reason]) < _REFUSALS_NAMED):
                self._refused[record.reason].append(record.name)
            return
        self.rows.append([record.values[name] for name in COLUMNS])
        self._judged.append((record.label_header, record.outcome))
        self._damaged += record.outcome.damaged
        if reason := record.values["unjudged"]:
            self._unjudged[record.values["id"]] = reason

    def dataset(self, name: str) -> Dataset:
        """Call once, when every row has been added."""
        taxonomy = labels.taxonomy_of(Counter(row[_LABEL][:200] for row in self.rows))
        other_languages = self._in_other_languages()
        self._settle_labels(taxonomy, other_languages)
        self._settle_error_sets(taxonomy)
        if self._damaged:
            self.notes.append(f"Judge outcomes that did not parse and were read as text: {self._damaged:,}.")
        for reason, names in self._refused.items():
            more = self.skipped[reason] - len(names)
            self.notes.append(f"Refused because {reason}: {', '.join(names)}{f' and {more:,} more' if more else ''}.")
        table = {column: [row[position] for row in self.rows] for position, column in enumerate(COLUMNS)}
        dataset = Dataset(name, table, taxonomy=taxonomy, skipped=dict(self.skipped), notes=tuple(self.notes))
        if self.labelled:
            return dataset
        failures = frozenset(row for row, (_, outcome) in enumerate(self._judged) if outcome.platform_failed)
        unjudged = self._unjudged | dict.fromkeys(other_languages, OTHER_LANGUAGE)
        return replace(dataset, unjudged=unjudged, platform_failures=failures)

    def _in_other_languages(self) -> frozenset[str]:
        """The ids of rows that another language's compiler refused, and of other such answers to their problems."""
        pairs = list(zip(self.rows, (outcome for _, outcome in self._judged), strict=True))
        problems = {row[_PROBLEM] for row, outcome in pairs if outcome.other_language} - {""}
        return frozenset(
            row[_ID]
            for row, outcome in pairs
            if outcome.other_language
            or (row[_PROBLEM] in problems and not outcome.not_compiled and parse(row[_CODE]).failure)
        )

    def _settle_labels(self, taxonomy: Taxonomy, other_languages: frozenset[str]) -> None:
        says_only_error = labels.say_only_error({row[_LABEL] for row in self.rows})
        leaves: dict[tuple[str, str], str | None] = {}
        unknown: Counter[str] = Counter()
        kept = []
        for row, (header, outcome) in zip(self.rows, self._judged, strict=True):
            typed = row[_LABEL]
            if row[_ID] in other_languages:
                row[_LABEL] = ""
                if self.labelled:
                    self.skipped[OTHER_LANGUAGE] += 1
                else:
                    kept.append(row)
                continue
            if (typed, header) not in leaves:
                known_header = "" if says_only_error else header
                leaves[typed, header] = labels.leaf_of(typed, known_header, taxonomy) if typed else ""
            leaf = leaves[typed, header]
            derived = outcome.label if outcome.label in taxonomy.leaves else ""
            if leaf is None and not (
                labels.is_coarse(typed) and (derived or outcome.platform_failed or outcome.precheck)
            ):
                if self.labelled:
                    raise self._unknown_label(row, header, taxonomy)
                if squashed(header) != "errorcategory":
                    unknown[typed[:40]] += 1
            row[_LABEL] = "" if outcome.platform_failed else leaf or derived
            if (derived or (outcome.failed and not outcome.precheck)) and not row[_PASSED]:
                row[_PASSED] = "true" if derived == NO_ERROR else "false"
            if row[_LABEL] or not self.labelled:
                kept.append(row)
            else:
                self.skipped[_why_unlabelled(row, outcome)] += 1
        self.rows = kept
        if strange := sorted({typed for (typed, _), leaf in leaves.items() if labels.may_be_mistyped(typed, leaf)}):
            self.notes.append(f"Labels that are no built-in exception were read as Other Errors: {listed(strange)}.")
        if unknown:
            self.notes.append(f"Unknown labels, such as {next(iter(unknown))!r}, were left out: {unknown.total():,}.")

    def _settle_error_sets(self, taxonomy: Taxonomy) -> None:
        sets = {typed: labels.error_set(typed, taxonomy) for typed in {row[_ERRORS] for row in self.rows} if typed}
        if unknown := sorted(typed for typed, leaves in sets.items() if leaves is None):
            self.notes.append(
                f"Cells under errors that are not lists of labels, such as {unknown[0][:40]!r}, were ignored."
            )
        for row in self.rows:
            row[_ERRORS] = sets.get(row[_ERRORS]) or ""

    def _unknown_label(self, row: list[str], header: str, taxonomy: Taxonomy) -> InputError:
        if labels.is_coarse(row[_LABEL]):
            return InputError(
                f"{self.origin} says only {row[_LABEL][:40]!r} under {header.strip()}, not which error; "
                "name a column that does with --column label=HEADER, or make labels with `misstep label`."
            )
        return InputError(
            f"{self.origin} gives row {row[_ID][:40]} the unknown label {row[_LABEL][:40]!r}; "
            f"use one of {', '.join(taxonomy.leaves)}."
        )


def _why_unlabelled(row: list[str], outcome: Outcome) -> str:
    if outcome.precheck:
        return "a precheck"
    if outcome.platform_failed:
        return "the platform failed to run it"
    return "it failed, but the error is not recorded" if row[_PASSED] == "false" else "no label"
