from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.align.placed import Placed
from grayling.index import Index
from grayling.reads import Reads

def sam_lines(
    index: Index,
    names: bytes,
    name_offsets: NDArray[np.int64],
    mates: Sequence[Reads],
    placed: Placed,
    alignments: NDArray[Any],
    /,
) -> str:
    """A batch as SAM. `names` holds the transcripts' names end to end, and `name_offsets` where each starts."""
