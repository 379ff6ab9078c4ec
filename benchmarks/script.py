"""What every script here shares: its options, its rows of figures, and its way of failing."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from grayling.errors import GraylingError


def new_parser(description: str | None, threads: bool = False, data: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    if threads:
        parser.add_argument("--threads", type=positive, default=2)
    if data:
        parser.add_argument(
            "--data", type=Path, required=True, help="the data folder: see docs/how-it-works/benchmarks.md"
        )
    return parser


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**31:  # the most that RSEM takes
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def show(*labels: object, **figures: float | None) -> None:
    """Print a row. A figure that is undefined is left out."""
    cells = [f"{name}={value:.4g}" for name, value in figures.items() if value is not None]
    print(*labels, *cells, sep="\t", flush=True)


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except (GraylingError, OSError) as error:
        sys.exit(f"error: {error}")
