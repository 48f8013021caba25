"""Runs the examples in the docstrings, and holds every public name to having one."""

import doctest
import inspect
from importlib import import_module
from pathlib import Path

import pytest

import illusionlab
from illusionlab import kit

PACKAGE = Path(illusionlab.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text()
]


@pytest.mark.parametrize("module", MODULES)
def test_examples(module):
    outcome = doctest.testmod(import_module(module))
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", [*illusionlab.__all__, "list"])
def test_every_public_function_explains_its_parameters_and_has_an_example(name):
    if inspect.isfunction(function := getattr(illusionlab, name)):
        assert ">>> " in function.__doc__
        own = inspect.signature(inspect.unwrap(function)).parameters
        assert [parameter for parameter in own if parameter not in function.__doc__] == []


def test_every_class_and_function_of_the_kit_is_described():
    values = {name: getattr(kit, name) for name in kit.__all__}
    described = {
        n: v.__doc__ for n, v in values.items() if inspect.isclass(v) or inspect.isfunction(v)
    }
    # A dataclass without a docstring gets its signature for one.
    assert [name for name, doc in described.items() if not doc or doc.startswith(f"{name}(")] == []
