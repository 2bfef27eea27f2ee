"""Keeps each exercise's deciding inputs on disk, since the search for them takes longer than many diagnoses.

A file holds inputs alone: no program, and no answer. It is named by a hash of the exercise, of the inputs that it had
already, and of our own code. One that is missing or damaged only costs the search again.
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from misstep.features.inputs.candidates import Pool
from misstep.features.inputs.deciding import Deciding, deciding_inputs
from misstep.features.inputs.probe import Probe
from misstep.features.judging.tests import Origin
from misstep.features.program.caching import cache_folder, source_digest
from misstep.features.program.submission import Case


def remembered_deciding_inputs(pool: Pool, chosen: Sequence[Probe]) -> Deciding:
    exercise = replace(pool.reference.exercise, statement="")  # what it gave is among the chosen inputs
    key = ascii((exercise, [probe.case for probe in chosen], source_digest("features/**/*.py")))
    path = cache_folder() / "inputs" / f"{hashlib.blake2b(key.encode(), digest_size=16).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError):
        rows, killed, mutants = json.loads(path.read_bytes())
        bare = [
            Probe(Case(**case), Origin(origin), doubts=frozenset(doubts), target=target, is_optional=is_optional)
            for case, origin, doubts, target, is_optional in rows
        ]
        answered = pool.answered({probe.case: (probe, probe.doubts) for probe in bare})
        if len(answered) == len(bare):
            probes = [replace(answered[one.case], origin=one.origin, doubts=one.doubts) for one in bare]
            return Deciding(probes, int(killed), int(mutants))
    found = deciding_inputs(pool, chosen)
    rows = [(asdict(one.input), one.origin, sorted(one.doubts), one.target, one.is_optional) for one in found.probes]
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([rows, found.killed, found.mutants]), encoding="ascii")
    return found
