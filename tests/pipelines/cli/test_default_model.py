"""`misstep predict` for someone who has trained nothing."""

import json
from pathlib import Path

from command import misstep

from misstep.pipelines.taxonomy import PYMETA

AWKWARD = Path(__file__).parents[2] / "awkward.jsonl"
ORDINARY = [
    "print('hello')",
    "name = input('Your name? ')\nprint('Hello,', name)",
    "def area(radius):\n    return 3.14 * radius**2",
    "import numpy as np\nprint(np.array([1, 2]).sum())",
]


def test_is_built_once_and_names_awkward_programs_from_their_code_alone(tmp_path):
    cases = [json.loads(line) for line in AWKWARD.read_text(encoding="utf-8").splitlines()]
    cases += [{"code": code, "label": "No error"} for code in ORDINARY]
    (tmp_path / "programs.jsonl").write_text("\n".join(json.dumps({"code": case["code"]}) for case in cases))

    first, second = (misstep("predict", "programs.jsonl", "--format", "jsonl", cwd=tmp_path) for _ in range(2))
    assert [json.loads(line)["task_c"] for line in first.stdout.splitlines()] == [
        PYMETA.find(case["label"]) for case in cases
    ]
    assert second.stdout == first.stdout
    assert "Building it now" in first.stderr
    assert "Building it now" not in second.stderr
    assert "synthetic starter corpus" in second.stderr
