"""The starter corpus as a source: programs in beginners' styles, which a judge has run on their exercises' tests."""

from collections.abc import Iterator

from misstep.pipelines.corpus.defects.sample import MODEL_WRITTEN, OWN_LICENCE, STARTER, Sample
from misstep.pipelines.data.load import load
from misstep.pipelines.model.taxonomy import CORRECT_CODE, LOGIC_ERROR, NO_ERROR, RUNTIME_ERROR

_ONE_IN = 2
"""More would outnumber the templates, which alone teach four of the classes."""


def from_starter() -> Iterator[Sample]:
    """Programs that pass, as Correct Code, and those that fail, as Runtime Error until the compiler is asked.

    Wrong answers are left out, since they are wrong only for an exercise that a snippet does not come with.
    """
    frame = load("starter").frame
    for row in frame[frame["label"] != LOGIC_ERROR].iloc[::_ONE_IN].to_dict("records"):
        label = CORRECT_CODE if row["label"] == NO_ERROR else RUNTIME_ERROR
        evidence = (f"the judge's verdict on {row['id']}: {row['label']}",)
        yield Sample(
            row["code"], STARTER, f"starter/{row['group']}", OWN_LICENCE, "", MODEL_WRITTEN, label, None, evidence
        )
