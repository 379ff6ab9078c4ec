"""How long each phase of a run took."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

# Workers do all that is parallel, so what the calling thread computes is serial.
_CLOCKS = {"seconds": time.perf_counter, "cpu_seconds": time.process_time, "serial_seconds": time.thread_time}


class Clock:
    def __init__(self) -> None:
        self.phases: dict[str, dict[str, float]] = {}

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """A name that comes again adds to its phase."""
        starts = {kind: read() - self.phases.get(name, {}).get(kind, 0) for kind, read in _CLOCKS.items()}
        yield
        self.phases[name] = {kind: read() - starts[kind] for kind, read in _CLOCKS.items()}
