"""Runs a watcher on a module once the script has imported it, so that this package never imports a framework itself."""

from __future__ import annotations

import contextlib
import functools
import importlib.machinery
import sys
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

Watchers = Mapping[str, Callable[[ModuleType], None]]


class WatchingFinder:
    """An import hook that calls a module's watcher once that module has been loaded."""

    def __init__(self, watchers: Watchers) -> None:
        self.watchers = watchers

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name in self.watchers else None
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_watched(module: ModuleType) -> None:
                load(module)
                # A release with another API is left unwatched.
                with contextlib.suppress(AttributeError, TypeError):
                    self.watchers[name](module)

            spec.loader.exec_module = load_watched
        return spec


def watch_imports(watchers: Watchers) -> None:
    sys.meta_path.insert(0, WatchingFinder(watchers))


def after(owner: Any, name: str, note: Callable[..., None]) -> None:
    """Makes a function call `note` with its result and its arguments. A fault in `note` never reaches the script."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def watched(*positional: Any, **named: Any) -> Any:
        result = original(*positional, **named)
        with contextlib.suppress(Exception):
            note(result, *positional, **named)
        return result

    is_static = isinstance(vars(owner).get(name), staticmethod)
    setattr(owner, name, staticmethod(watched) if is_static else watched)
