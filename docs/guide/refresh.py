"""Copies the package's tables and the shipped network into package.js. Run it when either changes."""

import json
from pathlib import Path

import numpy as np

from grayling.estimate.estimators import EM
from grayling.model.tables import LOSSES, fixed
from grayling.model.terms.edits import VARIANT_RATE, edit_terms
from grayling.place.placed import CLIP, DELETION, EDIT_VALUES, INSERTION, MISMATCH, QUALITIES
from grayling.place.rules import RULES
from grayling.reference.indexing import make_index
from grayling.reference.records import Reference, Transcript
from grayling.store.weights import LAYERS, MEMORY, read_weights

LONGEST_READ = 180
READ_QUALITIES = {"high": 35, "low": 5}


def unlearned_edit_terms():
    """What edits cost before a sample has taught anything."""
    return fixed(edit_terms(np.zeros((4, EDIT_VALUES)), np.zeros((QUALITIES, 4), np.int64), 0, VARIANT_RATE))


def package_script():
    terms = unlearned_edit_terms()
    tables = make_index(Reference([Transcript("any", None, None, b"ACGT" * 10)])).tables
    sized = {"insertion": INSERTION, "deletion": DELETION, "clip": CLIP}
    # By way of text, so that each weight has the few digits of its float32.
    network = {name: array.astype(str).astype(float).tolist() for name, array in read_weights().items()}
    values = {
        "seedLength": tables.seed_length,
        "minimizerLength": tables.minimizer_length,
        "longestRead": LONGEST_READ,
        "margin": RULES["full"].margin,
        "qualities": READ_QUALITIES,
        "losses": LOSSES.tolist(),
        "editTerms": {
            "mismatch": {quality: int(terms[MISMATCH, quality << 4 | 1]) for quality in READ_QUALITIES.values()},
            **{name: terms[kind, : LONGEST_READ + 1].tolist() for name, kind in sized.items()},
        },
        "tolerance": EM.tolerance,
        "network": {"layers": LAYERS, "memory": MEMORY, **network},
    }
    lines = "".join(f"  {name}: {json.dumps(value, separators=(',', ':'))},\n" for name, value in values.items())
    return f"// Written by refresh.py.\nconst PACKAGE = {{\n{lines}}};\n"


if __name__ == "__main__":
    Path(__file__).with_name("package.js").write_text(package_script())
