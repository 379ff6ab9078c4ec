import numpy as np
from numpy.typing import NDArray

def format_rows(labels: list[str], columns: NDArray[np.float64], decimals: list[int], /) -> bytes: ...
