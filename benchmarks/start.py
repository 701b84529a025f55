"""What it takes to get going: importing opreg, and installing it."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

PROGRAMS = {
    "NumPy and one pydantic model": "import numpy, pydantic\nclass M(pydantic.BaseModel): x: int",
    "`import opreg`": "import opreg",
    "`import opreg` and a call": "import opreg\nopreg.ops.add(1.0, 2.0)",
}
TIMED = "import time\nstart = time.perf_counter()\n{}\nprint(time.perf_counter() - start)"


def with_bytecode(folder: str) -> dict[str, str]:
    """Return an environment in which Python keeps its bytecode, as an installed package has it."""
    return os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}


def import_report(rounds: int) -> dict[str, float]:
    """Print each program's time in a new process, and return the difference."""
    times: dict[str, list[float]] = {title: [] for title in PROGRAMS}
    with TemporaryDirectory() as folder:
        cached = with_bytecode(folder)  # written by the first round, which is not counted
        for _ in range(1 + 3 * rounds):
            for title, program in PROGRAMS.items():
                command = [sys.executable, "-c", TIMED.format(program)]
                times[title].append(float(subprocess.check_output(command, cwd=folder, env=cached)))
    medians = {title: statistics.median(seconds[1:]) for title, seconds in times.items()}
    print("| In a new process | Seconds |\n|---|--:|")
    for title, seconds in medians.items():
        print(f"| {title} | {seconds:.3f} |")
    theirs, _, ours = medians.values()
    return {"import": ours - theirs}


def install_report(rounds: int) -> dict[str, float]:
    """Print and return the time of one `pip install .` into a new environment."""
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        start = time.perf_counter()
        command = [Path(folder, "bin", "pip"), "install", "--quiet", Path(__file__).parents[1]]
        subprocess.run(command, check=True)
        seconds = time.perf_counter() - start
    print(f"`pip install .` took {seconds:.0f} seconds.")
    return {"install": seconds}
