from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayling.place.placed import Placed
from grayling.place.umi.scatter import Frequencies
from grayling.reads.batch import Reads, Umis

# Results come back as bytes, to be viewed with their dtype.
_Bytes = NDArray[np.uint8]

UNKNOWN: int
WHOLE: int
UMI_CELLS: int
SIGHTING_WORDS: int

class NameFault(Enum):
    NONE = 0
    MISSING = 1
    AMBIGUOUS = 2
    OTHER_LENGTH = 3

def read_names(reads: Reads, codes: NDArray[np.uint8], length: int, /) -> tuple[int, NameFault, int]:
    """Fill `codes`. Returns how many names are sound, the fault of the next one and the length of its UMI."""

def sight(
    text: NDArray[Any], starts: NDArray[np.int64], transcripts: int, placed: Placed, umis: Umis, /
) -> tuple[_Bytes, _Bytes, int, int]:
    """The sightings; the links of transcripts; how many UMI bases were compared with the reference, and matched it."""

def merge(sightings: NDArray[np.uint64], /) -> _Bytes:
    """Fewer sightings, which give the same molecules."""

def find_molecules(sightings: NDArray[np.uint64], length: int, same: float, adjacent: float, /) -> _Bytes: ...
def link_loci(parents: NDArray[np.uint32], links: NDArray[np.uint32], /) -> None: ...
def list_families(sites: NDArray[np.uint64], frequencies: Frequencies, /) -> _Bytes: ...
def thin_families(sites: NDArray[np.uint64], frequencies: Frequencies, length: int, scatter: float, /) -> _Bytes:
    """The fragments that stay."""
