"""The doubts that a careful reader would raise about a run, raised first."""

from collections.abc import Iterator
from dataclasses import replace

from misstep.pipelines.data.pymeta import NO_ERROR_SETS
from misstep.pipelines.evaluation.leakage import KEPT_WHOLE
from misstep.pipelines.evaluation.results import ENOUGH_ROWS, Results

_FEW_UNITS = 20
_POOR_CALIBRATION = 0.05


def with_cautions(results: Results) -> Results:
    """The results with these cautions after any that they have."""
    found = (*_of_split(results), *_of_classes(results), *_of_models(results))
    return replace(results, cautions=(*results.cautions, *found))


def _of_split(results: Results) -> Iterator[str]:
    split = results.split
    for overlap in results.leakage.overlaps if results.leakage else ():
        if overlap.kind in KEPT_WHOLE.values() and overlap.on_both_sides:
            yield (
                f"{overlap.share_of_rows:.0%} of the scored rows belong to {split.resampled} that are in training too, "
                "so these scores do not tell how a model does on new ones."
            )
    if split.units < _FEW_UNITS:
        yield f"The scored {split.resampled} number only {split.units}, so even the intervals are rough."
    if split.resampled == "rows":
        yield "The rows' problems are not known, so the intervals treat rows as independent and are too narrow."
    yield from (note for note in results.data.notes if note.startswith(NO_ERROR_SETS))
    if skipped := sum(results.data.skipped.values()):
        yield f"{skipped:,} of the rows could not be used; the last section gives the reasons."


def _of_classes(results: Results) -> Iterator[str]:
    classes = results.models[0].finest.classes
    if rare := [f"{scores.name} ({scores.support})" for scores in classes if 0 < scores.support < ENOUGH_ROWS]:
        yield f"Macro F1 gives full weight to classes with under {ENOUGH_ROWS} scored rows: {', '.join(rare)}."
    if absent := [scores.name for scores in classes if not scores.support]:
        yield f"No scored row is labelled {', '.join(absent)}, so macro F1 is not over all {len(classes)} classes."


def _of_models(results: Results) -> Iterator[str]:
    for model in results.models:
        scores = model.finest
        commonest = max(scores.classes, key=lambda one: one.support)
        if scores.accuracy.value <= commonest.support / results.split.scored_rows:
            yield f"{model.name} is no more accurate than always answering {commonest.name}."
        if model.confidence and model.confidence.calibration_error > _POOR_CALIBRATION:
            error = 100 * model.confidence.calibration_error
            yield f"The confidence of {model.name} is off by {error:.1f} points on average; do not read it as a chance."
