"""Run a command and print its wall seconds, CPU seconds and peak megabytes. Its own output goes to standard error.

A child's peak memory starts at its parent's, so this is a process of its own that imports next to nothing.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    _, status, usage = os.wait4(child, 0)
    unit = 1 if sys.platform == "darwin" else 1024
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)
    sys.exit(1 if status else 0)
