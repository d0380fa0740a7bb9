import json

import pytest
from click.testing import CliRunner

from ragbots.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOGNAME", "pat")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return tmp_path


@pytest.fixture
def configure(folder, ragflow):
    def write(**sections):
        settings = {
            "ragflow": {"url": ragflow.url, "api_key": ragflow.api_key},
            "assistants": {"handbook": {"chat": "Handbook bot"}},
            **sections,
        }
        (folder / "config.json").write_text(json.dumps(settings))

    write()
    return write


@pytest.fixture
def run():
    return lambda *args, stdin=None: CliRunner().invoke(main, args, input=stdin, catch_exceptions=False)
