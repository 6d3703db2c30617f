"""Run the recorded MindSpore cases, two at a time, allowing only the differences where the recording is wrong."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MINDSPORE_DEFECTS = {
    # On a CPU its add_ and mul_ return a copy, and leave the tensor as it was.
    "02_indexing_inplace": "in-place methods",
    # Its CPU kernel has the wrong sign on the L1 term.
    "11_optimizers": "FTRL[",
    # It gives frames past a sequence's length a gradient.
    "13_losses": "CTCLoss primitive gradient",
}


def faults(case):
    checker = case.parents[1] / "check_cases.py"
    done = subprocess.run([sys.executable, checker, case], capture_output=True, text=True)
    lines = [line.strip() for line in done.stdout.splitlines()[1:-1]]
    if done.returncode and not lines:
        return [done.stderr]
    defect = MINDSPORE_DEFECTS.get(case.stem)
    return [line for line in lines if not (defect and line.startswith(defect))]


def main(shared):
    cases = sorted(Path(shared).resolve().glob("cases/[0-9]*.py"))
    failed = 0
    with ThreadPoolExecutor(2) as pool:
        for case, found in zip(cases, pool.map(faults, cases)):
            print("FAIL" if found else "ok  ", case.stem, *(f"\n       {line}" for line in found), flush=True)
            failed += bool(found)
    print(f"cases: {len(cases) - failed} passed, {failed} failed")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
