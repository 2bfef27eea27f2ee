"""What a report adds for the seven classes: recipes side by side, unseen sources, and the labels' origin."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from misstep.features.program.errors import InputError
from misstep.pipelines.corpus.defects.record import BuildRecord, read_record
from misstep.pipelines.corpus.defects.sample import TEMPLATES
from misstep.pipelines.evaluation.experiments import TF_IDF, Experiments
from misstep.pipelines.evaluation.results import ResultTable, Section
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import CORRECT_CODE, DEFECTS, Evidence
from misstep.pipelines.support import progress

Cells = tuple[str | int | float | None, ...]

_OURS = "misstep"
_SCORES = ("Rows", "Macro F1", "Accuracy", "Syntax Error F1", "Correct Code F1", "False alarms")
_MOST_SOURCES = 8


def defect_sections(study: Study, experiments: Experiments) -> tuple[list[Section], tuple[str, ...]]:
    """The sections, and any caution about the labels."""
    sections = [*_recipes(study, experiments), *_transfer(study)]
    record = read_record(study.dataset.folder) if study.dataset.folder else None
    if record is None:
        return sections, ()
    caution = (
        "These figures are agreement with linters and templates, and with a judge where one ran. "
        "No person has checked the labels. "
        f"{record.share_set_aside:.1%} of the analysed samples were set aside as doubtful, and are not scored. "
        "The static checks were written with the templates in view, so scores on templates flatter them."
    )
    return [*sections, _funnel(record), _label_quality(record)], (caution,)


def _scores(answers: pd.DataFrame) -> Cells:
    """Macro F1 is over the classes that occur, since one source may lack several."""
    truth, guesses = answers["label"].tolist(), answers["predicted"].tolist()
    classes = sorted(set(truth))
    f1 = dict(zip(classes, f1_score(truth, guesses, labels=classes, average=None).tolist(), strict=True))
    right = answers["label"] == answers["predicted"]
    clean = right[answers["label"] == CORRECT_CODE]
    alarms = float(1 - clean.mean()) if len(clean) else None
    return (
        len(answers),
        sum(f1.values()) / len(f1),
        float(right.mean()),
        f1.get("Syntax Error"),
        f1.get(CORRECT_CODE),
        alarms,
    )


def _sources(study: Study) -> list[str]:
    sources = sorted(set(study.rows["source"]))
    return sources if 2 <= len(sources) <= _MOST_SOURCES and "" not in sources else []


def _recipes(study: Study, experiments: Experiments) -> Iterator[Section]:
    answers: dict[tuple[str, str], pd.DataFrame] = {}
    for split, runner in experiments.compared.items():
        progress.say(f"Fitting for the {split} split")
        model = study.fit(Evidence.STATIC, runner.fold.train, runner.groups)
        answers[split, TF_IDF] = runner.tf_idf.rows
        answers[split, _OURS] = study.answers(model, runner.fold.test)
    if not answers:
        return
    tables = [
        ResultTable(
            "All sources", ("Split", "Recipe", *_SCORES), tuple((*key, *_scores(rows)) for key, rows in answers.items())
        )
    ]
    by_source = tuple(
        (source, *key, *_scores(rows[rows["source"] == source]))
        for source in _sources(study)
        for key, rows in answers.items()
        if (rows["source"] == source).any()
    )
    if by_source:
        tables.append(
            ResultTable(
                "By source, as a source can give the class away", ("Source", "Split", "Recipe", *_SCORES), by_source
            )
        )
    text = (
        "Default TF-IDF with XGBoost is the recipe of an earlier study, which reported 82.0 macro F1 on a random split "
        "of its own corpus. The grouped split keeps a template with its twin, an exercise, a file or a question on one "
        "side; the random one does not. False alarms are the share of Correct Code that was called a defect. "
        "Macro F1 is over the classes that occur, and a class of a few rows weighs as much as any. misstep is fitted "
        "in full here, with static evidence."
    )
    yield Section("The study's recipe beside ours", text, tuple(tables))


def _transfer(study: Study) -> Iterator[Section]:
    sources, rows = _sources(study), []
    plans = [([one for one in sources if one != held], [held]) for held in sources]
    if TEMPLATES in sources and len(sources) > 2:
        plans.append(([TEMPLATES], [one for one in sources if one != TEMPLATES]))
    for taught, scored in plans:
        name = " and ".join(taught)
        progress.say(f"Fitting on {name} alone")
        try:
            model = study.fit(Evidence.STATIC, np.flatnonzero(study.rows["source"].isin(taught)), study.problems)
        except InputError as error:
            progress.say(f"No model can be fitted on {name} alone: {error}")
            continue
        for source in scored:
            rows.append((source, name, *_scores(study.answers(model, np.flatnonzero(study.rows["source"] == source)))))
    if rows:
        text = "Each source, scored whole by a model that has seen none of it."
        yield Section("Unseen sources", text, (ResultTable("", ("Scored", "Trained on", *_SCORES), tuple(rows)),))


def _funnel(record: BuildRecord) -> Section:
    funnels = record.funnels
    sources = tuple(funnel.source for funnel in funnels)
    stages = {
        "Acquired": [funnel.acquired for funnel in funnels],
        "After filtering": [funnel.filtered for funnel in funnels],
        "Analysed": [funnel.sampled for funnel in funnels],
        "Labelled": [sum(funnel.labelled.values()) for funnel in funnels],
        "Final, without duplicates": [sum(funnel.final.values()) for funnel in funnels],
    }
    reasons = dict.fromkeys(reason for funnel in funnels for reason in funnel.dropped)
    dropped = {reason.capitalize(): [funnel.dropped.get(reason, 0) for funnel in funnels] for reason in reasons}
    classes: tuple[Cells, ...] = tuple(
        (leaf, *(counts[leaf] for funnel in funnels for counts in (funnel.labelled, funnel.final)))
        for leaf in DEFECTS.leaves
    )
    tables = (
        ResultTable("Samples left after each stage", ("Stage", *sources, "All"), _with_totals(stages)),
        ResultTable("What was left out", ("Reason", *sources, "All"), _with_totals(dropped)),
        ResultTable(
            "By class", ("Class", *(f"{one}, {stage}" for one in sources for stage in ("labelled", "final"))), classes
        ),
    )
    analysers = ", ".join(f"{name} {version}" for name, version in record.analysers.items())
    text = f"Built with seed {record.seed} and {analysers}. Labels changed by a corrections file: {record.corrected:,}."
    return Section("From acquired to final", text, tuple(table for table in tables if table.rows))


def _with_totals(counts: dict[str, list[int]]) -> tuple[Cells, ...]:
    return tuple((name, *row, sum(row)) for name, row in counts.items())


def _label_quality(record: BuildRecord) -> Section:
    agreement: tuple[Cells, ...] = tuple(
        (
            one.label,
            one.samples,
            *(n / one.samples for n in (one.same_class, one.no_defect, one.doubtful, one.another_class)),
        )
        for one in record.agreement
    )
    tables = (
        ResultTable(
            "What the analysers said of the templates' samples (%)",
            ("Template's class", "Samples", "The same class", "Missed the defect", "Doubtful", "Another class"),
            agreement,
        ),
        ResultTable(
            "The labels most in doubt",
            ("Id", "Group", "Label", "Rival", "Evidence for the rival"),
            tuple((one.id, one.group, one.label, one.rival, one.evidence) for one in record.doubts),
        ),
    )
    text = (
        "A template's defect is there by construction, so templates test the analysers. A defect that they miss here "
        "would be labelled Correct Code in a repository or a post. A twin that breaks a class's rule is set aside."
    )
    return Section("Label quality", text, tuple(table for table in tables if table.rows))
