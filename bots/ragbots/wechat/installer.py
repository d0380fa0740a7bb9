"""Puts the plugin, core and the libraries that a host may lack into one folder."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from ragbots.wechat.checks import VERSION_FILE
from ragbots_core.errors import RagbotsError, SettingsError
from ragbots_core.settings.loading import FILE_NAMES
from ragbots_core.settings.wechat_host import FOLDER_NAME, HostLayout

# Package, and the distribution whose licence goes with it.
_BUNDLED = {"ragbots_core": "ragbots", "markdown_it": "markdown-it-py", "mdurl": "mdurl"}
_TEMPLATE = "config.json.template"


def install(layout: HostLayout) -> Path:
    """Replace the plugin's code and nothing else. Returns the settings file in force."""
    target, files = layout.plugin, plugin_files()
    if target.resolve() == _folder_of("chatgpt_on_wechat").resolve():
        raise SettingsError(f"{target} is a link to ragbots' own source. Remove the link first.")
    try:
        target.mkdir(exist_ok=True)
        # Written aside first, so that a full disk leaves the installed version whole.
        with tempfile.TemporaryDirectory(dir=target, prefix=".install-") as aside:
            fresh = Path(aside, "new")
            for name, content in files.items():
                (fresh / name).parent.mkdir(parents=True, exist_ok=True)
                (fresh / name).write_bytes(content)
            _keep_ragflows_plugin(target)
            if (target / "bundled").exists():
                (target / "bundled").rename(Path(aside, "old"))
            for path in sorted(fresh.iterdir()):
                path.replace(target / path.name)
        shutil.rmtree(target / "__pycache__", ignore_errors=True)
        return _ensure_settings(layout, files[_TEMPLATE])
    except OSError as error:
        raise RagbotsError(f"Cannot write {target}: {error.strerror}. Check its owner and the free space.") from None


def write_zip(path: Path) -> None:
    """An archive to unpack in a host's plugins/ folder. It holds no config.json, so it overwrites none."""
    files = plugin_files()
    try:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                entry = zipfile.ZipInfo(f"{FOLDER_NAME}/{name}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise RagbotsError(f"Cannot write {path}: {error.strerror}. Check the folder and its permissions.") from None


def plugin_files() -> dict[str, bytes]:
    """Everything that is installed, by its path inside the plugin's folder."""
    source = _folder_of("chatgpt_on_wechat")
    files = {path.name: path.read_bytes() for path in [*sorted(source.glob("*.py")), source / _TEMPLATE]}
    for package, distribution in _BUNDLED.items():
        files.update((f"bundled/{package}/{name}", content) for name, content in _code_in(_folder_of(package)))
        for entry in metadata.files(distribution) or ():
            if entry.name.startswith("LICENSE"):
                files[f"bundled/licenses/{distribution}/{entry.name}"] = entry.read_binary()
    files[VERSION_FILE] = f"{metadata.version('ragbots')}\n".encode()
    return files


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise RagbotsError(f"The package {package} is missing. Install ragbots again.")
    return Path(spec.origin).parent


def _code_in(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".py", ".yaml") and path.name not in FILE_NAMES:
            yield path.relative_to(folder).as_posix(), path.read_bytes()


def _keep_ragflows_plugin(target: Path) -> None:
    """RAGFlow's plugin has the same folder, and `__init__.py` is its only file that ours replaces."""
    entry, kept = target / "__init__.py", target / "__init__.py.orig"
    if entry.exists() and not (target / "desk.py").exists() and not kept.exists():
        shutil.copy2(entry, kept)


def _ensure_settings(layout: HostLayout, template: bytes) -> Path:
    try:
        return layout.read()[0]
    except SettingsError:
        if existing := [layout.plugin / name for name in FILE_NAMES if (layout.plugin / name).exists()]:
            return existing[0]
    path = layout.plugin / "config.json"
    with open(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "wb") as file:
        file.write(template)
    return path
