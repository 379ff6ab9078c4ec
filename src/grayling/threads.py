"""Python threads over native calls that release the interpreter lock."""

import itertools
import os
import resource
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    """The cores that this process may use, which under Slurm are fewer than the node has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory_limits() -> dict[str, int]:
    """Those on address space, in bytes, by their flag of `ulimit`. They count what is reserved and never used."""
    kinds = {"-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA}
    return {
        flag: size for flag, kind in kinds.items() if (size := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY
    }


def map_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    """Results in the order of `items`. An error or Ctrl-C drops the items not yet started, so keep each one short."""
    waiting = list(items)
    numbers, stop = itertools.count(), threading.Event()
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}

    def loop() -> None:  # a future for each item would keep the calling thread busy
        while not stop.is_set() and (number := next(numbers)) < len(waiting):
            try:
                results[number] = work(waiting[number])
            except Exception as error:
                errors[number] = error
                stop.set()

    with ThreadPoolExecutor(threads) as pool:
        try:
            for done in [pool.submit(loop) for _ in waiting[:threads]]:
                done.result()
        finally:
            stop.set()
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(waiting))]


def stream_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """As `map_threads`, for results too large to hold: it works only a few items ahead."""
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads + 1:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def repeat_on_threads(step: Callable[[int], bool], threads: int) -> None:
    """Each thread calls `step` with its own number until that returns False. An error or Ctrl-C stops them all."""
    stop = threading.Event()
    errors: list[BaseException] = []
    finished = [threading.Event() for _ in range(threads)]  # not `join`, which forgets its thread when interrupted

    def loop(number: int) -> None:
        try:
            while not stop.is_set() and step(number):
                pass
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            finished[number].set()

    # Daemons, since a thread that waits on a silent pipe must not keep an interrupted process alive.
    workers = [threading.Thread(target=loop, args=(number,), daemon=True) for number in range(threads)]
    try:
        for worker in workers:
            worker.start()
        for event in finished:
            event.wait()
    except BaseException:
        stop.set()
        for event in finished:
            event.wait(0.5 / threads)
        raise
    if errors:
        raise errors[0]
