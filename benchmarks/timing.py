"""Times one command as a whole process."""

import subprocess
import sys
from typing import NamedTuple

# A child's peak memory counts its parent's at the fork, so a small process starts each command.
_LAUNCHER = (
    "import resource, subprocess as s, sys, time; began = time.perf_counter();"
    "done = s.run(sys.argv[1:], stdout=s.DEVNULL, stderr=s.PIPE, text=True);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
    "print(time.perf_counter() - began, used.ru_maxrss, used.ru_utime + used.ru_stime);"
    # 1 is a search that found nothing, or an audit that found something.
    "sys.exit(done.stderr if done.returncode > 1 or 'Traceback' in done.stderr else 0)"
)


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """At its peak."""
    cpu_seconds: float


def run(*words, **where):
    """`where` goes to subprocess."""
    launch = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "illusionlab", *words]
    seconds, peak, cpu = map(float, subprocess.check_output(launch, **where).split())
    return Cost(seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10), cpu)
