"""Whether the library of the tests is installed. A workflow asks while it is planned, so this needs no NumPy."""

from importlib import metadata

from grayling.errors import GraylingError


def tester() -> str:
    """Its name and release."""
    try:
        return f"edgePython {metadata.version('edgepython')}"
    except metadata.PackageNotFoundError:
        raise GraylingError(
            "Testing for differences needs edgePython, which is under the GPL and so is not installed unasked. "
            "Install Grayling's extra `differences`, or: pip install edgepython"
        ) from None
