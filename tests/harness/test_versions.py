"""One report from the runs on several Blenders."""

from blendcheck.commands.versions import differences, merge


def report(blender, stale=(), **statuses):
    common = {"check": "rollback", "message": "", "findings": [], "seconds": 0}
    results = [{"tool": tool, "case": "stage", "status": status, **common} for tool, status in statuses.items()]
    results += [{"tool": tool, "case": "", "status": "fail", "stale": True, **common} for tool in stale]
    rest = {"toolNames": [*statuses], "tools": [], "checks": ["rollback"], "faultPoints": 1, "calls": 1}
    return {"blender": blender, "results": results, **rest}


def told(reports):
    return [(result["tool"], result["case"], result["status"]) for result in merge(reports)["results"]]


def test_a_shared_result_is_told_once_and_no_other_is_lost():
    reports = [
        report("4.5.0", same="pass", differs="pass"),
        report("5.0.0", same="pass", differs="untested"),
        report("5.2.0", same="pass", differs="pass", new="pass"),
    ]
    assert told(reports) == [
        ("differs", "stage on 4.5.0 and 5.2.0", "pass"),
        ("differs", "stage on 5.0.0", "untested"),
        ("new", "stage on 5.2.0", "pass"),
        ("same", "stage", "pass"),
    ]
    assert "new  rollback [stage]: not run on 4.5.0 and 5.0.0, pass on 5.2.0" in differences(reports)
    assert "agree on every result" in differences([reports[0], reports[0]])


def test_a_baseline_entry_is_stale_only_if_no_blender_needs_it():
    reports = [report("4.5.0", ["mended"], old="known"), report("5.2.0", ["mended", "old"], old="pass")]
    assert [tool for tool, _, status in told(reports) if status == "fail"] == ["mended"]
