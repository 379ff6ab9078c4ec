"""`grayling quant` with a clock on each phase: `python -m grayling.paper.phases CLOCKS.json quant OPTIONS...`."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _clocked(function: Callable[..., Any], totals: dict[str, float]) -> Callable[..., Any]:
    # Workers do all that is parallel, so what the main thread computes is serial.
    clocks = {"seconds": time.perf_counter, "cpu_seconds": time.process_time, "serial_seconds": time.thread_time}

    def run(*arguments: Any, **options: Any) -> Any:
        starts = {name: clock() for name, clock in clocks.items()}
        result = function(*arguments, **options)
        totals.update({name: totals.get(name, 0) + clock() - starts[name] for name, clock in clocks.items()})
        return result

    return run


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command itself does, before NumPy is imported
    from grayling.align import stage
    from grayling.align.aligner import CpuAligner
    from grayling.cli import align, cli, quant

    phases = {
        "open the index": (align, "open_index"),
        "read and place": (CpuAligner, "place"),
        "fit": (stage, "fit"),
        "weigh": (CpuAligner, "weigh"),
        "sort classes": (stage, "take_classes"),
        "estimate": (quant, "estimate_abundance"),
        "write": (quant, "write_quant_run"),
    }
    totals: dict[str, dict[str, float]] = {name: {} for name in phases}
    for name, (owner, attribute) in phases.items():
        setattr(owner, attribute, _clocked(getattr(owner, attribute), totals[name]))
    cli(sys.argv[2:], standalone_mode=False)
    Path(sys.argv[1]).write_text(json.dumps(totals))


if __name__ == "__main__":
    main()
