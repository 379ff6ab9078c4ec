import threading

import pytest

from grayling.threads import map_threads, stream_threads


@pytest.mark.parametrize("threads", [1, 3, 32])
def test_results_keep_the_order_of_their_items(threads):
    assert map_threads(str, iter(range(20)), threads) == [str(number) for number in range(20)]
    assert map_threads(str, [], threads) == []


def test_the_error_is_the_first_items_even_if_a_later_one_fails_sooner():
    started, second_failed = [], threading.Event()

    def work(number):
        started.append(number)
        if number:
            second_failed.set()
        second_failed.wait()
        raise ValueError(number)

    with pytest.raises(ValueError, match="0"):
        map_threads(work, range(100), 2)
    assert sorted(started) == [0, 1]


@pytest.mark.parametrize("threads", [1, 4])
def test_a_stream_keeps_its_order_and_works_only_a_little_ahead(threads):
    items = iter(range(100))
    results = stream_threads(str, items, threads)
    assert next(results) == "0"
    assert next(items) == threads + 2
    assert list(map(int, results)) == [number for number in range(1, 100) if number != threads + 2]
