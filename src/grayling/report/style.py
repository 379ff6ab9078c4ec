"""The one look of every figure, in the report and on paper."""

from contextlib import AbstractContextManager
from typing import Any

import matplotlib
from cycler import cycler

# Okabe and Ito's palette, which stays distinct under the common forms of color blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW = "#56B4E9", "#CC79A7", "#F0E442"
COLORS = [BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW]
MARKERS = ["o", "s", "^", "D", "v", "P", "X"]  # so that color is never the only cue
INK, GRAY, FAINT = "#1c2733", "#8a949e", "#e4e8ec"
# The label, color and marker of each method in a comparison that aims at the maximum likelihood.
SOLVERS = {
    "plain_em": ("plain EM", BLUE, "o"),
    "squarem": ("SQUAREM", SKY, "v"),
    "accelerated_em": ("accelerated EM", ORANGE, "s"),
    "neural": ("network", GREEN, "^"),
    "neural_polished": ("network, then EM", VERMILION, "D"),
}
INTERVALS = {
    "bootstrap": ("100 bootstraps", BLUE, "o"),
    "sampler": ("100 posterior draws", SKY, "v"),
    "closed_form": ("closed form", ORANGE, "s"),
    "network": ("network", GREEN, "^"),
}

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GRAY,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "grid.color": FAINT,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # text stays editable
    "savefig.dpi": 200,
    "svg.hashsalt": "grayling",  # the same figure gives the same bytes
    "text.color": INK,
    "xtick.color": GRAY,
    "xtick.labelcolor": INK,
    "ytick.color": GRAY,
    "ytick.labelcolor": INK,
}


def styled() -> AbstractContextManager[None]:
    """Make and save figures inside this block."""
    return matplotlib.rc_context(_STYLE)


def literal(text: str, longest: int = 32) -> str:
    """A user's text as a label: short enough to fit, and never taken for mathematics or a hidden legend entry."""
    text = "".join(character if character.isprintable() else " " for character in text)
    if len(text) > longest:
        text = f"{text[: longest // 2]}…{text[-(longest - 1) // 2 :]}"
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")
