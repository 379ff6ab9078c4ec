"""A bar with the time left, where a terminal shows it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from grayling.place.driver import Progress, no_progress

_STEPS = 1000
_WITH_SHARE = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}"
_WITHOUT_SHARE = "{desc}: {elapsed}{postfix}"


@contextmanager
def progress_bar(work: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield no_progress
        return
    from tqdm import tqdm

    lock, seen = threading.Lock(), 0
    with tqdm(desc=work, total=_STEPS, bar_format=_WITHOUT_SHARE, smoothing=0, miniters=0, leave=False) as bar:

        def advance(fragments: int, share: float | None) -> None:
            nonlocal seen
            with lock:
                if seen := seen + fragments:
                    bar.set_postfix_str(f"{seen:,} fragments", refresh=False)
                bar.bar_format = _WITH_SHARE if share else _WITHOUT_SHARE
                bar.update(max(round(_STEPS * min(share or 0, 1)) - bar.n, 0))

        yield advance
