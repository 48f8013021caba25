"""The built-in plate files, registered as any plugin's are."""

from pathlib import Path

from illusionlab.kit import hookimpl


@hookimpl
def register_plates() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
