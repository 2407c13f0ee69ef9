"""The manual's example of a check works from conftest.py and from the config, in every report and in baselines."""

import json
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "custom-checks.md"
EXAMPLE = MANUAL.read_text(encoding="utf-8").split("```python\n")[1].split("```")[0]
CHOSEN = ("--tool=create_empty", "--tool=create_numbered", "--tool=move_object", "--check=plain-names")


def test_the_example_runs_under_pytest(project):
    assert len(EXAMPLE.splitlines()) < 30
    (project.configure().folder / "conftest.py").write_text(EXAMPLE)
    flags = [flag.replace("--", "--blendcheck-") for flag in (*CHOSEN, "--json=report.json")]
    outcome = project.run("blendcheck.toml", *flags, module="pytest")
    statuses = {result["tool"]: result["status"] for result in outcome.results()}
    assert statuses == {"create_empty": "pass", "create_numbered": "fail", "move_object": "skip"}


def test_it_appears_in_every_report_and_in_the_baseline(project):
    (project.configure(top="plugins = ['conftest.py']").folder / "conftest.py").write_text(EXAMPLE)
    views = ("html", "markdown", "junit")
    outcome = project.check(*CHOSEN, "-n2", *(f"--{view}=report.{view}" for view in views))
    for text in (outcome.out, *((project.folder / f"report.{view}").read_text(encoding="utf-8") for view in views)):
        assert "plain-names" in text
        assert "Fresh.001" in text
    assert project.check(*CHOSEN, "--update-baseline").code == 0
    known = json.loads((project.folder / "blendcheck-baseline.json").read_text())["known"]
    assert known == {
        "create_numbered": {"plain-names": [outcome.finding("create_numbered", "plain-names")["fingerprint"]]}
    }


def test_an_unknown_check_and_a_broken_plugin_are_named(project):
    assert "did you mean 'rollback'?" in project.configure().refusal("--check=rolback")
    assert "plugins: cannot load mine.py" in project.configure(top="plugins = ['mine.py']").refusal()
