import csv
import io
import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent / "samples"


@pytest.fixture(scope="session")
def outcomes(samples):
    return json.loads((samples / "outcomes.json").read_text(encoding="utf-8"))


@pytest.fixture
def save(tmp_path):
    """Writes bytes, text, or rows as CSV, and gives the path."""

    def write(content, name="course.csv", encoding="utf-8", **dialect):
        if isinstance(content, list):
            text = io.StringIO()
            csv.writer(text, **dialect).writerows(content)
            content = text.getvalue()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write
