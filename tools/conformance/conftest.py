import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def fmps():
    """Runs the command line that `make cli` built."""

    def run(*args, check=True):
        result = subprocess.run([ROOT / "bin" / "fmps", *map(str, args)], capture_output=True, text=True)
        assert result.returncode == 0 or not check, result.stderr
        return result.stdout

    return run
