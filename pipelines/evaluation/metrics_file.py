"""metrics.json: a run's results without any students' code."""

import json
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from misstep.features.program.errors import InputError
from misstep.pipelines.evaluation.results import Results

FORMAT = 1


def metrics_json(results: Results) -> str:
    plain = asdict(results, dict_factory=lambda fields: {name: value for name, value in fields if name != "quoted"})
    return json.dumps({"format": FORMAT, **plain}, indent=1, allow_nan=False) + "\n"


def read_metrics(path: str | Path) -> Results:
    """The results in a metrics.json of this or any earlier release.

    Parameters
    ----------
    path : str or Path
        The metrics.json in a report's folder.

    Returns
    -------
    Results
        Frozen dataclasses that mirror the file. Scores are shares between 0 and 1.

    Raises
    ------
    InputError
        If the file is missing or damaged, or a later release wrote it.

    Examples
    --------
    From the root of the repository:

    >>> from misstep.pipelines import read_metrics
    >>> results = read_metrics("reports/sample/metrics.json")
    >>> results.data.name, results.data.synthetic
    ('starter', True)
    """
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["format"] <= FORMAT:
            return TypeAdapter(Results).validate_python(stored)
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); give the path of a report's metrics.json.") from error
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is damaged ({key}: {first['msg']}); make the report again.") from error
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is damaged or is not misstep's metrics.json; make the report again.") from error
    raise InputError(f"{path} has format {stored['format']}, but this release reads up to {FORMAT}; upgrade misstep.")
