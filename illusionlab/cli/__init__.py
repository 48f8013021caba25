"""The command line: a thin layer over the Python API. Results go to stdout, the rest to stderr."""

import logging
from typing import Any

import click

from illusionlab.cli import drawing, measuring, searching
from illusionlab.errors import IllusionError


class _Notices(logging.Handler):
    """Prints each of the package's warnings once."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            click.echo(f"Note: {message}", err=True)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        logger, notices = logging.getLogger("illusionlab"), _Notices()
        logger.addHandler(notices)
        try:
            return super().invoke(context)
        except IllusionError as error:
            click.echo(f"Error: {error}", err=True)
            context.exit(2)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            context.exit(130)
        finally:
            logger.removeHandler(notices)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="illusionlab")
def main() -> None:
    """Find color illusions with diffusion models.

    PLATE is a name from `illusionlab list`, or the path of a YAML file.
    """


for _command in (
    searching.search,
    measuring.score,
    drawing.render,
    drawing.gallery,
    measuring.explain,
    drawing.list_,
    drawing.new,
    drawing.schema,
    searching.compare,
    searching.distill,
    measuring.validate,
    measuring.calibrate,
    measuring.study,
):
    main.add_command(_command)
