"""`make bench`: every benchmark in turn, or those named, each in a process of its own."""

import subprocess
import sys

ALL = ["cards", "startup", "mapping", "pages", "evaluation", "workflows", "bulk", "load"]

for name in sys.argv[1:] or ALL:
    print(f"\n== {name} ==", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
