"""pyproject.toml lists the packages by hand, and a wheel would quietly lack one that it forgot."""

import tomllib


def test_every_folder_of_code_is_a_listed_package(root):
    settings = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["setuptools"]
    found = {
        ".".join([package, *file.parent.relative_to(root / folder).parts])
        for package, folder in settings["package-dir"].items()
        for file in (root / folder).rglob("*.py")
    }
    assert set(settings["packages"]) == found
