"""Says in words what the report's tables show. Every figure in a sentence is read from the results."""

from collections.abc import Iterator, Sequence

from misstep.pipelines.evaluation.results import (
    ACCURACY,
    MACRO_F1,
    WEIGHED_FINDINGS,
    Ablation,
    Comparator,
    Difference,
    Results,
)
from misstep.pipelines.report.formats import percent, points

_NOTABLE_GAP = 0.02
_HASH_DIGITS_SHOWN = 12


def made_with(results: Results) -> str:
    """What a cited figure depends on, besides the data's name and the split."""
    run, parts = results.run, []
    if version := run.versions.get("misstep"):
        parts.append(f"misstep {version}")
    if run.engine == "none":
        parts.append(f"programs compiled by Python {run.judging_python}, and not run")
    elif run.engine:
        parts.append(f"engine {run.engine}, judging by Python {run.judging_python}")
    if results.data.data_hash:
        parts.append(f"data hash {results.data.data_hash[:_HASH_DIGITS_SHOWN]}")
    return f"Made with {'; '.join(parts)}." if parts else ""


def what_the_trees_add(results: Results) -> Iterator[str]:
    models = {model.name: model for model in results.models}
    for simpler in results.comparators:
        if simpler.scores.name == WEIGHED_FINDINGS:
            yield (
                f"With {simpler.model} evidence, macro F1 is {percent(simpler.scores.macro_f1.value)} without the "
                f"trees and {percent(models[simpler.model].finest.macro_f1.value)} with them: "
                f"{_change(_gap(simpler, MACRO_F1))}. For accuracy it is {_change(_gap(simpler, ACCURACY))}."
            )


def which_families_matter(ablation: Ablation) -> Iterator[str]:
    if not ablation.left_out:
        return
    gaps = {one.scores.name: _gap(one, MACRO_F1) for one in ablation.left_out}
    ranked = sorted(gaps, key=lambda family: -gaps[family].difference.value)
    clear = {family: gaps[family].difference.value for family in ranked if gaps[family].clear}
    evidence = ablation.left_out[0].model
    if needed := [f"`{family}` ({percent(gap)} points)" for family, gap in clear.items() if gap > 0]:
        yield f"The {evidence} model loses macro F1, beyond chance, without {_joined(needed, 'or')}."
    else:
        yield f"No single family is shown to be needed by the {evidence} model."
    if harmful := [f"`{family}` ({percent(-gap)} points)" for family, gap in clear.items() if gap < 0]:
        yield f"It does better without {_joined(harmful, 'or')}."
    if others := [family for family in ranked if family not in clear]:
        largest = gaps[others[0]].difference.value
        size = f"costs at most {percent(largest)} points, which could be chance" if largest > 0 else "costs nothing"
        yield f"Leaving out just {_joined([f'`{family}`' for family in others], 'or')} {size}."


def why_the_tables_differ(results: Results) -> Iterator[str]:
    ablation = results.ablation
    if ablation is None or not ablation.left_out:
        return
    gains = {step.family: step.gain or 0 for step in ablation.steps}
    losses = {one.scores.name: _gap(one, MACRO_F1).difference.value for one in ablation.left_out}
    shrinkage = {family: gains[family] - loss for family, loss in losses.items() if family in gains}
    if shrunk := sorted((one for one in shrinkage if shrinkage[one] >= _NOTABLE_GAP), key=lambda one: -shrinkage[one]):
        figures = [f"`{family}` ({points(gains[family])} against {points(losses[family])})" for family in shrunk]
        yield (
            f"The first table credits more than the second to {_joined(figures, 'and')}. The first adds a family to "
            "those above it alone. The second takes it from a model that has all the others, and they make up for it."
        )
    first = ablation.left_out[0]
    quick = first.scores.macro_f1.value + _gap(first, MACRO_F1).difference.value
    headline = next(model.finest.macro_f1.value for model in results.models if model.name == first.model)
    if percent(quick) != percent(headline):
        scored, rows = first.scores.rows, results.split.scored_rows
        fewer = f", and is scored on {scored:,} of the headline's {rows:,} rows" if scored != rows else ""
        yield (
            f"With every family, {first.model} scores {percent(quick)} here and {percent(headline)} in the headline. "
            f"A quick fit learns from a capped sample, with fewer trees{fewer}. "
            "So compare these figures only with each other."
        )


def _gap(comparator: Comparator, measure: str) -> Difference:
    return next(gap for gap in comparator.differences if gap.measure == measure)


def _change(gap: Difference) -> str:
    figure = gap.difference
    if points(figure.value) == points(0):
        return "no difference"
    change = f"a {'gain' if figure.value > 0 else 'loss'} of {percent(abs(figure.value))} points"
    if figure.low is None:
        return change
    chance = "is beyond chance" if gap.clear else "could be chance"
    return f"{change} ({points(figure.low)} to {points(figure.high)}), which {chance}"


def _joined(words: Sequence[str], conjunction: str) -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if words[1:] else words[0]
