"""What a program reads, prints and returns, against its example and its reference."""

from misstep.features.causes.catalogue import advise
from misstep.features.flow.analysis import ExerciseSetting
from misstep.features.flow.machine import FlowFault, Grade, Machine
from misstep.features.flow.shapes import converts, output_kind
from misstep.features.flow.state import Printed
from misstep.features.flow.values import CALLABLE, KNOWN, NUMBERS, Value, constant_of

Features = dict[str, float]


def describe_input(m: Machine, setting: ExerciseSetting, features: Features) -> None:
    depths = m.input.read_depths
    features["reads"] = len(depths)
    features["reads in loops"] = len(depths) - depths.count(0)
    if setting.line_count is not None and "reads all input" not in m.observed.counts:
        left = setting.line_count - m.input.reads
        if m.input.position_known or left < 0:
            features["example lines left unread"] = max(left, 0)
            features["reads beyond the example"] = min(max(-left, 0), 100)
        elif m.input.reading_loop is not None and max(depths) == 1:
            _against_later_lines(m, *m.input.reading_loop, left, features)
    if "splits at single spaces" in m.observed.counts:
        features["splits at single spaces, and the example has spare ones"] = setting.spare_spaces
    features["reading loop goes beyond its count"] = max(m.input.read_offsets, default=0) > 0
    reference = setting.reference
    if reference is None:
        return
    theirs = reference.input.read_depths
    if "reads all input" not in m.observed.counts and "reads all input" not in reference.observed.counts:
        _difference(features, "reads", len(depths), len(theirs))
        _difference(features, "reads outside loops", depths.count(0), theirs.count(0))
        _difference(features, "loops around reads", max(depths, default=0), max(theirs, default=0))
        _difference(features, "reads in loops", len(depths) - depths.count(0), len(theirs) - theirs.count(0))
        if m.input.read_offsets and reference.input.read_offsets:
            _difference(features, "reading passes", max(m.input.read_offsets), max(reference.input.read_offsets))
        features["reads as the reference does"] = depths == theirs
    _difference(
        features,
        "prompts",
        m.observed.counts.get("input prompts", 0),
        reference.observed.counts.get("input prompts", 0),
    )
    for line, use in m.input.uses.items():
        expected = reference.input.uses.get(line)
        if expected is not None and expected != use:
            mine, other = use[:5], expected[:5]
            features["splits at another separator" if mine == other else f"{mine} where the reference has {other}"] = 1


def _against_later_lines(m: Machine, start: int, each: int, left: int, features: Features) -> None:
    """Checks the example's remaining lines against a reading loop, of which the walk saw only the first pass."""
    features["example lines do not fit the reading loop"] = left % each != 0
    features["example has lines for one pass only"] = left < each
    masks = m.input.stdin.masks
    for line in range(start, start + each if left >= each else start):
        first, second = masks[line : line + 1], masks[line + each : line + each + 1]
        if first and second and first[0] and second[0]:
            if m.input.uses.get(line) == "int" and not converts(second[0], "int"):
                features["second pass converts a line that is no number"] = 1
            elif m.input.uses.get(line) == "split " and len(first[0].split()) != len(second[0].split()):
                features["second pass splits a line of another length"] = 1


def _difference(features: Features, what: str, mine: int, theirs: int) -> None:
    if mine != theirs:
        features[f"{'more' if mine > theirs else 'fewer'} {what} than the reference"] = abs(mine - theirs)


def _is_literal(value: Value) -> bool:
    return value.const is not None or constant_of(value) is not None


def _printed_kind(printed: Printed) -> str:
    if len(printed.values) != 1:
        return "several" if printed.values else "blank"
    value = printed.values[0]
    if value.kind == "str":
        if value.const is not None:
            return output_kind(value.const)
        return value.made_from
    return "dict" if value.kind == "set" else value.kind


def describe_output(m: Machine, setting: ExerciseSetting, features: Features) -> list[FlowFault]:
    """Adds features, and returns the signs of wrong output that a student can be told about."""
    prints = [printed for printed in m.observed.prints if printed.line is not None]
    faults = []
    features["prints"] = len(prints)
    features["prints in loops"] = sum(printed.loops > 0 for printed in prints)
    features["prints that always run"] = sum(not printed.depth for printed in prints)
    literal = [printed for printed in prints if all(map(_is_literal, printed.values))]
    features["share of prints that are literals"] = len(literal) / len(prints) if prints else 0
    for printed in prints:
        for value in printed.values:
            if value.kind == "none" or value.kind in CALLABLE or value.kind in ("iterator", "view", "range"):
                advice = advise("prints-no-value", "" if value.kind == "none" else "object")
                faults.append(FlowFault(None, printed.line, advice, Grade.RISK))
            elif value.kind == "str" and value.masks and value.line is not None:
                features["prints an input line"] = 1
    if setting.call is not None or setting.entries:
        features["prints in a function exercise"] = len(prints)
        return faults + _describe_returns(m, setting, features)
    if (
        not prints
        and not m.exhausted
        and (setting.expected or (setting.reference and setting.reference.observed.prints))
    ):
        faults.append(FlowFault(None, None, advise("no-output", "never-prints"), Grade.RISK))
    prompts = setting.reference is not None and setting.reference.input.prompt_line is not None
    if m.input.prompt_line is not None and setting.reference is not None and not prompts:
        faults.append(FlowFault(None, m.input.prompt_line, advise("extra-output", "unexpected-prompt"), Grade.RISK))
    # Prompts may be part of the expected output, whose lines then say nothing about the prints.
    if setting.expected is not None and not prompts and (m.input.prompt_line is None or setting.reference is not None):
        faults += _against_example(prints, setting, features)
    if setting.reference is not None:
        _against_reference(prints, setting, setting.reference, features)
    return faults


def _against_example(prints: list[Printed], setting: ExerciseSetting, features: Features) -> list[FlowFault]:
    expected, wanted = setting.expected or (), setting.expected_kinds
    faults = []
    kinds = [_printed_kind(printed) if printed.ends_line else "any" for printed in prints]
    for printed, kind in zip(prints, kinds, strict=True):
        if kind in wanted or (kind == "number" and wanted & NUMBERS):
            features["prints of the expected kind"] = features.get("prints of the expected kind", 0) + 1
        elif kind in KNOWN or (kind == "several" and " " not in expected[0]):
            features["prints of an unexpected kind" + (" in a branch" if printed.depth else "")] = 1
            features[f"prints unexpected {kind}"] = 1
            if not printed.depth:
                faults.append(FlowFault(None, printed.line, advise("output-form"), Grade.RISK))
    features["no print of the expected kind"] = all(kind in KNOWN and kind not in wanted for kind in kinds)
    always = [printed for printed in prints if printed.ends_line and not printed.depth]
    looped = any(printed.loops for printed in prints)
    features["prints more lines than expected"] = len(always) > len(expected)
    features["prints fewer lines than expected"] = not looped and len(prints) < len(expected)
    features["prints in a loop for one expected line"] = len(expected) == 1 and any(p.loops for p in always)
    return faults


def _against_reference(prints: list[Printed], setting: ExerciseSetting, reference: Machine, features: Features) -> None:
    theirs = reference.observed.prints
    _difference(features, "prints", len(prints), len(theirs))
    _difference(features, "prints that always run", sum(not p.depth for p in prints), sum(not p.depth for p in theirs))
    deepest = [max((printed.loops for printed in side), default=0) for side in (prints, theirs)]
    _difference(features, "loops around prints", *deepest)
    mine, other = ({_printed_kind(printed) for printed in side} for side in (prints, theirs))
    features["prints a kind that the reference does not"] = "any" not in other and bool(mine - other - {"any"})
    words, their_words = (
        {value.const.strip() for p in side for value in p.values if value.kind == "str" and value.const}
        for side in (prints, theirs)
    )
    known = setting.reference_text + "\n".join((setting.expected or ())[:50])
    features["printed texts not in the reference"] = sum(word not in known for word in words)
    features["reference's texts never printed"] = len(their_words - words)


def _describe_returns(m: Machine, setting: ExerciseSetting, features: Features) -> list[FlowFault]:
    if not m.observed.returned:
        return []
    mine = {value.kind for value in m.observed.returned}
    theirs = {value.kind for value in setting.reference.observed.returned} if setting.reference else set()
    wanted = theirs | setting.expected_kinds
    if theirs:
        features["returns the reference's kinds"] = mine == theirs
        features["reference may return None, this never"] = bool({"none", "optional"} & theirs) and not (
            {"none", "optional", "any"} & mine
        )
    if not wanted:
        return []
    if wanted & {"number", "float"}:
        wanted |= {"int", "float", "number"}
    features["returns an unexpected kind"] = bool(mine & KNOWN - wanted - {"number"})
    features["never returns the expected kind"] = mine <= KNOWN - {"number"} and not mine & wanted
    if mine == {"none"} and "none" not in setting.expected_kinds and theirs != {"none"}:
        return [FlowFault(None, None, advise("returns-nothing", "never-returns"), Grade.RISK)]
    return []
