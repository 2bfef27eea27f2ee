"""Leads from each cell of a confusion matrix to the examples of its confusion."""

from dataclasses import dataclass

from misstep.pipelines.evaluation.results import LevelScores, Misclassification, ModelResults


@dataclass(frozen=True)
class Confusion:
    """A cell off the diagonal. At the finest level it has `examples`; at a coarser one, the `parts` that have some."""

    anchor: str
    level: str
    label: str
    predicted: str
    rows: int
    examples: tuple[Misclassification, ...] = ()
    parts: tuple["Confusion", ...] = ()


class Confusions:
    """Those of one model that there is something to show of, largest first."""

    def __init__(self, model: ModelResults, number: int) -> None:
        self._model, self._prefix = model, f"confusion-{number}"
        self.finest: list[Confusion] = []
        self.finest = [one for one in self._cells(model.finest) if one.examples]
        self.coarser = [one for level in model.levels[-2::-1] for one in self._cells(level) if one.parts]
        self._by_cell = {(one.level, one.label, one.predicted): one for one in (*self.finest, *self.coarser)}

    def anchor(self, level: LevelScores, label: str, predicted: str) -> str:
        """Empty if the cell leads nowhere."""
        confusion = self._by_cell.get((level.title, label, predicted))
        if confusion is None:
            return ""
        return confusion.parts[0].anchor if len(confusion.parts) == 1 else confusion.anchor

    def _cells(self, level: LevelScores) -> list[Confusion]:
        cells = []
        for row, true in enumerate(level.classes):
            for column, guess in enumerate(level.classes):
                if row != column and (rows := level.confusion[row][column]):
                    pair = (true.name, guess.name)
                    examples = tuple(one for one in self._model.mistakes if (one.label, one.predicted) == pair)
                    parts = tuple(
                        one for one in self.finest if one.label in true.holds and one.predicted in guess.holds
                    )
                    anchor = f"{self._prefix}-{level.level}-{row}-{column}"
                    cells.append(Confusion(anchor, level.title, *pair, rows, examples, parts))
        return sorted(cells, key=lambda cell: -cell.rows)
