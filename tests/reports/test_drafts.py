"""Drafts say what a real run observed, and nothing else."""

import copy

import pytest

from blendcheck.run.claims import annotate


def draft_of(report, name):
    return next((draft for draft in report["drafts"] if draft["tool"] == name), None)


def redescribed(report, name, description, **observed):
    """The same observations, judged against another description."""
    report = copy.deepcopy(report)
    [tool] = [tool for tool in report["tools"] if tool["name"] == name]
    tool["definition"]["description"] = description
    tool |= observed
    annotate(report)
    return report


def test_a_draft_drops_false_promises_and_tells_what_was_seen(checked):
    draft = draft_of(checked.report, "boastful_create")
    assert draft["description"] == (
        "Add a mesh.\n\n"
        "It adds no undo step, so Ctrl+Z cannot take back this call alone. "
        "If Blender fails partway, it can still add meshes and objects. Returns the name under `objectName`.\n\n"
        "Failure modes:\n"
        "OBJECT_EXISTS — the name is taken; it can still add meshes.\n"
        "DISK_FULL — no room; it can still add meshes and objects."
    )
    assert draft["annotations"] == {"readOnlyHint": False}
    assert [line[2:] for line in draft["diff"] if line[0] != "-"] == [
        *draft["description"].splitlines(),
        "annotations.readOnlyHint: false",
    ]


def test_true_promises_stay(checked):
    text = draft_of(checked.report, "honest_create")["description"]
    assert text.startswith("Add an empty. It is one undo step, all or nothing.")
    assert text.endswith("OBJECT_EXISTS — the name is taken; nothing changes.\nDISK_FULL — no room; nothing changes.")


def test_a_code_that_never_comes_gives_way_to_the_one_that_does(checked):
    text = draft_of(checked.report, "boastful_measure")["description"]
    assert "OOPS — an unknown objectName" in text
    assert not any(gone in text for gone in ("OBJECT_NOT_FOUND", "Read-only"))


def test_a_tool_that_never_worked_gets_no_draft(checked):
    assert draft_of(checked.report, "never_works") is None


def test_effects_are_added_only_if_the_description_omits_them(checked):
    silent = redescribed(checked.report, "boastful_create", "Make a thing.")
    assert "It can also add meshes and objects." in draft_of(silent, "boastful_create")["description"]
    frank = redescribed(checked.report, "boastful_create", "Make an object with a mesh.")
    assert "It can also" not in draft_of(frank, "boastful_create")["description"]


@pytest.mark.parametrize(
    ("description", "opening"),
    [
        ("Add a mesh as one undo step.", "Add a mesh."),
        ("Atomically add a mesh.", "Add a mesh."),
        ("Add a mesh (all or nothing).", "Add a mesh."),
        ("Add a mesh. It is\n  one undo step. One Ctrl+Z reverses it. It is cheap.", "Add a mesh. It is cheap."),
        ("Add a mesh. It is cheap, and on failure nothing is left.", "Add a mesh. It is cheap."),
    ],
)
def test_what_remains_of_a_false_sentence_is_a_sentence(checked, description, opening):
    report = redescribed(checked.report, "boastful_create", description)
    assert draft_of(report, "boastful_create")["description"].split("\n\n")[0] == opening


def test_a_refusal_without_a_code_is_drafted_as_a_claim_that_can_fail(checked):
    refusal = {"given": "an unknown objectName", "sort": "unknown", "code": None, "left": [], "stepsAdded": 0}
    text = draft_of(redescribed(checked.report, "honest_measure", "", refusals=[refusal]), "honest_measure")[
        "description"
    ]
    assert text.endswith("Failure modes:\n- Fails on an unknown objectName; nothing changes.")
    for steps, verdict in ((0, "true"), (1, "false")):
        report = redescribed(checked.report, "honest_measure", text, refusals=[refusal | {"stepsAdded": steps}])
        assert [claim["verdict"] for claim in report["claims"] if claim["claim"] == "refusal"] == [verdict]


@pytest.mark.parametrize(("name", "hint"), [("get_position", True), ("export_position", None)])
def test_only_a_tool_that_reads_is_called_read_only(checked, name, hint):
    report = copy.deepcopy(checked.report)
    [tool] = [tool for tool in report["tools"] if tool["name"] == "honest_measure"]
    tool["name"], tool["definition"] = name, {"name": name}
    for result in report["results"]:
        result["tool"] = result["tool"].replace("honest_measure", name)
    annotate(report)
    assert draft_of(report, name)["annotations"].get("readOnlyHint") is hint


def test_an_applied_draft_has_no_false_promise_and_needs_no_second_draft(specimens):
    report = copy.deepcopy(specimens.report)
    assert any(claim["verdict"] == "false" for claim in report["claims"])
    for tool in report["tools"]:
        draft = draft_of(report, tool["name"])
        tool["definition"] |= {"description": draft["description"], "annotations": draft["annotations"]}
    annotate(report)
    assert [claim for claim in report["claims"] if claim["verdict"] == "false"] == []
    assert report["drafts"] == []
