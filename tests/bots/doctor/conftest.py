import json

import pytest
from click.testing import CliRunner

from ragbots.cli import main


@pytest.fixture
def doctor(ragflow, tmp_path, monkeypatch):
    """Run the command on settings with these sections. With --json, the result has the parsed `report`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAGFLOW_API_KEY", ragflow.api_key)

    def run(*arguments, as_json=True, **sections):
        settings = {
            "ragflow": {"url": ragflow.url, "api_key": "${RAGFLOW_API_KEY}"},
            "assistants": {"handbook": {"chat": "Handbook bot"}},
            "routes": [{"platform": "terminal"}],
            **sections,
        }
        (tmp_path / "config.json").write_text(json.dumps(settings))
        (tmp_path / "config.json").chmod(0o600)
        result = CliRunner().invoke(main, ["doctor", *["--json"] * as_json, *arguments], catch_exceptions=False)
        assert ragflow.api_key not in result.output
        if as_json:
            result.report = json.loads(result.stdout)
            findings = result.report["findings"]
            assert all(finding["fix"] for finding in findings if finding["status"] == "failed")
            assert result.report["ok"] == (result.exit_code == 0)
            result.said = lambda status: [f"{f['subject']}: {f['detail']}" for f in findings if f["status"] == status]
        return result

    return run
