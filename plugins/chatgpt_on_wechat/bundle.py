"""Supplies the packages that the host's Python lacks. This must parse on Python 3.7, to explain itself there."""

from __future__ import annotations

import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

# Each after those that it imports.
_BUNDLED = ("mdurl", "markdown_it", "ragbots_core")
_FROM_THE_HOST = {"requests": "requests", "yaml": "PyYAML", "pydantic": '"pydantic>=2.7"'}
_OLDEST_PYTHON = (3, 10)
_OLDEST_PYDANTIC = (2, 7)


class Unusable(Exception):
    """The plugin cannot run here. The message says what to do."""


def load(folder: Path) -> None:
    """Make core importable. Packages are loaded by path: a change to `sys.path` would affect the host."""
    if sys.version_info < _OLDEST_PYTHON:
        raise Unusable("It needs Python 3.10 or newer. Run the host with that, as its Docker image does.")
    missing = [requirement for name, requirement in _FROM_THE_HOST.items() if find_spec(name) is None]
    if missing or _pydantic_version() < _OLDEST_PYDANTIC:
        requirements = " ".join(missing) or _FROM_THE_HOST["pydantic"]
        raise Unusable(f"The host lacks a package. Run: {sys.executable} -m pip install {requirements}")
    for name in _BUNDLED:
        if find_spec(name) is None:
            _load_package(name, folder / name / "__init__.py")


def _pydantic_version() -> tuple[int, ...]:
    import pydantic

    return tuple(int(number) for number in pydantic.VERSION.split(".")[:2])


def _load_package(name: str, source: Path) -> None:
    spec = spec_from_file_location(name, source) if source.is_file() else None
    if spec is None or spec.loader is None:
        raise Unusable(f"The package {name} is missing. Run `ragbots wechat install HOST_DIR`, then restart the host.")
    sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[name])
    except BaseException:
        del sys.modules[name]
        raise
