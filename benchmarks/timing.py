"""Times one command as a whole process."""

import subprocess
import sys

# A child's peak memory counts its parent's at the fork, so a small process starts each command.
_LAUNCHER = (
    "import resource, subprocess as s, sys, time; began = time.perf_counter();"
    "done = s.run(sys.argv[1:], stdout=s.DEVNULL, stderr=s.PIPE, text=True);"
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss);"
    # 1 is a search that found nothing, or an audit that found something.
    "sys.exit(done.stderr if done.returncode > 1 or 'Traceback' in done.stderr else 0)"
)


def run(*words, **where):
    """Its seconds and peak megabytes. `where` goes to subprocess."""
    launch = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "illusionlab", *words]
    seconds, kilobytes = map(float, subprocess.check_output(launch, **where).split())
    return seconds, kilobytes / 1024
