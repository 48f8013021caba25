"""The command line: a thin layer over the Python API. Results go to stdout, the rest to stderr."""

import logging
import traceback
from typing import Any

import click

from illusionlab.cli import (
    auditing,
    comparing,
    correcting,
    drawing,
    measuring,
    options,
    people,
    perceiving,
    searching,
    studio,
)
from illusionlab.errors import IllusionError


class _Notices(logging.Handler):
    """Prints each of the package's warnings once and, with --debug, the failures it outlived."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := self.format(record)) not in self._said:
            self._said.add(message)
            click.echo(f"Note: {message}", err=True)


def _print_traceback(error: BaseException) -> None:
    """With every cause, also those that a clearer message has taken the place of."""
    link: BaseException | None = error
    while link:
        link.__suppress_context__, link = False, link.__context__
    traceback.print_exception(error)


class _Commands(click.Group):
    def main(self, *arguments: Any, **keywords: Any) -> Any:
        logger, notices = logging.getLogger("illusionlab"), _Notices()
        level = logger.level
        logger.addHandler(notices)
        try:
            return super().main(*arguments, **keywords)
        finally:
            logger.removeHandler(notices)
            logger.setLevel(level)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except IllusionError as error:
            if context.meta.get(options.DEBUG):
                _print_traceback(error)
            click.echo(f"Error: {error}", err=True)
            context.exit(2)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            context.exit(130)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@options.debug
@click.version_option(package_name="illusionlab")
def main() -> None:
    """Find color illusions with diffusion models.

    PLATE is a name from `illusionlab list`, or the path of a YAML file.
    """


for _command in (
    studio.studio,
    searching.search,
    searching.atlas,
    measuring.score,
    perceiving.perceive,
    auditing.audit,
    correcting.correct,
    drawing.render,
    drawing.gallery,
    measuring.explain,
    drawing.list_,
    drawing.new,
    drawing.schema,
    comparing.compare,
    searching.distill,
    people.validate,
    people.calibrate,
    people.study,
    people.convert,
):
    main.add_command(options.debug(_command))
