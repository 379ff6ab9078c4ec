import numpy as np
import pytest

from grayling._tables import format_rows


@pytest.mark.parametrize("decimals", [0, 3, 6])
def test_numbers_are_written_as_python_writes_them(decimals):
    random = np.random.default_rng(decimals)
    ties = (np.arange(2000) + 0.5) / 10**decimals
    odd = [0, -0.0, -1.25, 0.0625, 999.9996, 1e13, 1e300, np.inf, np.nan]
    numbers = np.r_[10 ** random.uniform(-9, 16, 20_000), ties, np.nextafter(ties, 0), odd]
    labels = [f"é{row}" for row in range(len(numbers))]
    expected = [f"{label}\t{number:.{decimals}f}\t{number:.1f}" for label, number in zip(labels, numbers, strict=True)]
    assert format_rows(labels, np.array([numbers, numbers]), [decimals, 1]).decode().split("\n") == [*expected, ""]
