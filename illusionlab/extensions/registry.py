"""Finds plugins, and keeps what they register by name."""

import logging
import os
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

import pluggy

from illusionlab.errors import IllusionError, unknown
from illusionlab.extensions import hooks
from illusionlab.extensions.entry import KINDS, Entry, Kind

NO_PLUGINS = "ILLUSIONLAB_NO_PLUGINS"
BUILT_IN = "illusionlab"
"""The package of our own plugins."""
_OUR_OWN = ("illusionlab.plugins", "illusionlab.plates")
_log = logging.getLogger(__name__)


class Registry:
    """Every registered name. A broken plugin is noted in `problems`, and the rest still work."""

    def __init__(self) -> None:
        self.entries: dict[Kind, dict[str, Entry]] = {kind: {} for kind in KINDS}
        self.problems: list[str] = []
        self._contested: dict[tuple[Kind, str], str] = {}
        for module in _OUR_OWN:
            self.add(import_module(module), BUILT_IN)
        if os.environ.get(NO_PLUGINS, "") in ("", "0"):
            for point in sorted(entry_points(group="illusionlab"), key=lambda point: point.value):
                package = point.dist.name if point.dist else point.name
                try:
                    self.add(point.load(), package)
                except (Exception, SystemExit) as error:  # A plugin's import can raise anything.
                    _log.debug("Plugin %s failed to load.", package, exc_info=True)
                    self.problems.append(f"plugin {package} failed to load: {error!r}")

    def add(self, plugin: object, package: str) -> None:
        """Take in what a module or object with hooks registers: all of it, or nothing."""
        manager = pluggy.PluginManager("illusionlab")
        manager.add_hookspecs(hooks)
        manager.register(plugin, package)
        manager.check_pending()
        entries = [
            Entry(kind, name, package, factory)
            for kind in KINDS
            for factories in getattr(manager.hook, f"register_{kind}s")()
            for name, factory in factories.items()
        ]
        if not entries:
            raise IllusionError("it registers nothing; mark its hooks with @hookimpl")
        for entry in entries:
            is_file = entry.kind == "plate" and isinstance(entry.factory, Path)
            if not (callable(entry.factory) or is_file):
                raise IllusionError(f"{entry} is a {type(entry.factory).__name__}, not a factory")
        for entry in entries:
            first = self.entries[entry.kind].setdefault(entry.name, entry)
            if first is not entry:
                problem = f"{first} is also registered by {package}"
                self.problems.append(problem)
                # A built-in name keeps its meaning. Of two others, neither has a better claim.
                if first.package != BUILT_IN:
                    self._contested[entry.kind, entry.name] = problem

    def find(self, kind: Kind, name: str) -> Entry:
        """NAME:VARIANT is short for NAME with the option `variant`."""
        name, _, variant = (name, "", "") if kind == "plate" else name.partition(":")
        if problem := self._contested.get((kind, name)):
            raise IllusionError(f"{problem}; uninstall one of them")
        if name not in self.entries[kind]:
            message = str(unknown(kind, name, self.entries[kind]))
            raise IllusionError("\n".join([message, *self.problems]))
        return self.entries[kind][name].with_options({"variant": variant} if variant else {})
