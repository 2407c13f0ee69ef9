"""Claims are set beside what a real run observed."""

import copy

import pytest

from blendcheck.run.claims import annotate
from blendcheck.scoring.breakdown import add_score
from blendcheck.scoring.claims import promises


def verdicts(report, tool):
    return {
        claim["quote"].split()[0] if claim["claim"] == "error-code" else claim["claim"]: claim["verdict"]
        for claim in report["claims"]
        if claim["tool"] == tool
    }


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        ("honest_create", {"one-undo-step": "true", "all-or-nothing": "true", "OBJECT_EXISTS": "true"}),
        ("boastful_create", {"one-undo-step": "false", "all-or-nothing": "false", "OBJECT_EXISTS": "false"}),
        ("honest_measure", {"read-only": "true", "OBJECT_NOT_FOUND": "true"}),
        ("boastful_measure", {"read-only": "false", "OBJECT_NOT_FOUND": "false", "Failure": "false"}),
        ("never_works", {"one-undo-step": "unchecked"}),
    ],
)
def test_each_claim_gets_its_verdict(checked, tool, expected):
    # Only an injected fault gets DISK_FULL. That can disprove its line, but does not show that a full disk gets it.
    disk_full = {"honest_create": {"DISK_FULL": "unchecked"}, "boastful_create": {"DISK_FULL": "false"}}
    assert verdicts(checked.report, tool) == expected | disk_full.get(tool, {})


def test_a_false_claim_says_what_was_seen(checked):
    [claim] = [c for c in checked.report["claims"] if (c["tool"], c["claim"]) == ("boastful_create", "all-or-nothing")]
    assert claim["quote"] == "It is one undo step, all or nothing."
    assert '+ meshes["Fresh"]' in claim["observed"]


@pytest.mark.parametrize("tool", ["move_not_restored", "nudge_in_place", "rig_leaves_data"])
def test_nothing_changed_is_false_if_a_fault_leaves_debris_under_that_code(specimens, tool):
    assert verdicts(specimens.report, tool)["FAILED"] == "false"
    assert "false" not in verdicts(specimens.report, "create_empty").values()


def test_all_or_nothing_is_not_true_where_no_fault_was_injected(checked):
    report = copy.deepcopy(checked.report)
    for result in report["results"]:
        result.pop("points", None)
    annotate(report)
    assert verdicts(report, "honest_create")["all-or-nothing"] == "unchecked"


def test_a_check_that_did_not_run_proves_nothing(checked):
    report = copy.deepcopy(checked.report)
    report["results"] = [result for result in report["results"] if result["check"] == "refs-match"]
    annotate(report)
    assert set(verdicts(report, "honest_create").values()) == {"unchecked"}


def test_a_baseline_does_not_make_a_claim_true(checked):
    report = copy.deepcopy(checked.report)
    for result in report["results"]:
        result["status"] = result["status"].replace("fail", "known")
    annotate(report)
    assert verdicts(report, "boastful_create") == verdicts(checked.report, "boastful_create")


def test_a_tool_scores_the_same_when_checked_alone(checked):
    report = copy.deepcopy(checked.report)
    report["tools"] = report["tools"][:1]
    add_score(report)
    assert report["score"]["tools"] == checked.report["score"]["tools"][:1]


@pytest.mark.parametrize(
    ("description", "claim"),
    [
        ("Adds a bone as a single undo step.", "one-undo-step"),
        ("One Ctrl+Z reverses it.", "one-undo-step"),
        ("The edit is all-or-nothing.", "all-or-nothing"),
        ("Applies the edits atomically.", "all-or-nothing"),
        ("On failure, nothing is left behind.", "all-or-nothing"),
        ("If any step fails, the whole batch is rolled back.", "all-or-nothing"),
        ("The scene is unchanged after an error.", "all-or-nothing"),
        ("Lists bones (read-only).", "read-only"),
        ("Lists bones. Changes nothing and adds no undo step.", "read-only"),
        ("It does not modify the scene.", "read-only"),
    ],
)
def test_promises_are_found(description, claim):
    assert [found for found, _ in promises(description, {"batch_run", "undo"})] == [claim]


@pytest.mark.parametrize(
    "description",
    [
        "It is not a single undo step.",
        "Each command is one undo step.",
        "For one undo step, use batch_run.",
        "For one undo step, use batch.",
        "This is not atomic.",
        "It isn\u2019t all or nothing.",
        "Failures are not rolled back.",
        "A failure is never rolled back.",
        "With atomic=true it is all or nothing.",
        "Look up an element by atomic number.",
        "Fails if the layer is locked, leaving it unchanged.",
        "On failure, the file on disk is unchanged.",
        "On failure, nothing is rolled back.",
        "Links a read-only library.",
        "Sets a library to linked, read-only or editable.",
        "With dry_run, it changes nothing.",
        "An unknown name is refused and changes nothing.",
        "Failure modes:\nNOT_FOUND — no such bone; changes nothing.",
        "Args:\n  preview: Read-only.",
    ],
)
def test_denials_and_conditions_are_no_promises(description):
    assert list(promises(description, {"batch_run", "batch"})) == []
