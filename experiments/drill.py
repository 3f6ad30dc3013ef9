"""Tries on purpose what kills a long run, and prints the figures as JSON lines. It needs Linux.

python experiments/drill.py                  all parts
python experiments/drill.py kills install    some of them
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from drills import cluster, install, kills

PARTS = {"kills": kills.drill, "cluster": cluster.drill, "install": install.drill}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}. Choices: {', '.join(PARTS)}.")
    for part in parts:
        with tempfile.TemporaryDirectory(prefix="") as folder:
            began = time.monotonic()
            figures = PARTS[part](Path(folder))
            print(json.dumps({"part": part, **figures, "seconds": round(time.monotonic() - began)}), flush=True)


if __name__ == "__main__":
    main()
