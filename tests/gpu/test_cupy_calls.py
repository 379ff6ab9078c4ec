"""Holds the driver's calls, and the emulation's signatures, to the CuPy that is installed. No device is needed."""

import ast
import functools
import inspect
import re
from pathlib import Path

import pytest

import grayling

PACKAGE = Path(grayling.__file__).parent
DRIVER = ast.parse((PACKAGE / "gpu/device.py").read_text())
EMULATION = Path(__file__).parent / "emulation"


def real(dotted):
    root, *names = dotted.split(".")
    return functools.reduce(getattr, names, pytest.importorskip(root))


def signature_of(function):
    """Cython gives a compiled function's signature in the first line of its docstring."""
    if inspect.isfunction(function) or (inspect.isclass(function) and inspect.isfunction(function.__init__)):
        return inspect.signature(function)
    if not (match := re.match(r"[\w.]+\((.*?)\)( ->.*)?$", (function.__doc__ or "").split("\n")[0])):
        return inspect.signature(function)
    untyped = re.sub(r"\b\w+ (?=\w)", "", re.sub(r"=(\(\)|[^,]+)", "=None", re.sub(r": [^,=]+", "", match[1])))
    return inspect.signature(eval(f"lambda {untyped.replace(chr(92), '')}: None"))


def dotted_names(kind):
    for node in ast.walk(DRIVER):
        name = ast.unparse(getattr(node, "func", node)) if isinstance(node, kind) else ""
        if re.fullmatch(r"cupyx?(\.\w+)+", name):
            yield name, node


def test_one_module_makes_every_call():
    users = [path for path in PACKAGE.rglob("*.py") if re.search(r"^\s*(import|from) cupy", path.read_text(), re.M)]
    assert users == [PACKAGE / "gpu/device.py"]


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({name for name, _ in dotted_names(ast.Attribute)}))
def test_a_name_exists_and_takes_the_arguments_that_it_is_given(name):
    found = real(name)
    for call in (node for called, node in dotted_names(ast.Call) if called == name):
        signature_of(found).bind(*call.args, **{keyword.arg: keyword.value for keyword in call.keywords})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "emulated", "original"),
    [
        ("emulated_memory.py", "ndarray", "cupy.ndarray"),
        ("emulated_memory.py", "Stream", "cupy.cuda.Stream"),
        ("emulated_memory.py", "Event", "cupy.cuda.Event"),
        ("emulated_kernels.py", "RawModule", "cupy.RawModule"),
    ],
)
def test_emulated_methods_exist_and_take_the_same_arguments(file, emulated, original):
    (body,) = (
        node.body for node in ast.parse((EMULATION / file).read_text()).body if getattr(node, "name", "") == emulated
    )
    methods = [node for node in body if isinstance(node, ast.FunctionDef) and not re.match("_|enqueue", node.name)]
    assert methods
    for method in methods:
        names = [argument.arg for argument in method.args.args + method.args.kwonlyargs]
        signature_of(getattr(real(original), method.name)).bind(**dict.fromkeys(names))
