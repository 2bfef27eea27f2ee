"""What `make lint` cannot see in the import statements: which modules a command really loads."""

import subprocess
import sys

NUMERIC = ("numpy", "pandas", "scipy", "sklearn", "xgboost", "imblearn", "matplotlib", "joblib")


def test_help_loads_no_numeric_library():
    script = "from misstep.pipelines.cli.main import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout
    assert "typer" in loaded
    assert not loaded & set(NUMERIC)
