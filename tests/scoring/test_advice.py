"""Advice must fit the tool that it is given for."""

import pytest

from blendcheck.scoring.definitions import parse
from blendcheck.scoring.estimate import estimate


def reasons(name, description, others=(), schema=None):
    tools = [{"name": name, "description": description, "inputSchema": schema or {}}, *({"name": o} for o in others)]
    return estimate("server", parse(tools))["tools"][0]["reasons"]


def said(*arguments, **keywords):
    found = reasons(*arguments, **keywords).values()
    return "\n".join(line for why in found for line in (*why["evidence"], *why["missing"], why["edit"] or ""))


@pytest.mark.parametrize(
    ("name", "description", "other"),
    [
        ("delete_keyframe", "Delete a keyframe from an object.", "delete_object"),
        ("bake_physics", "Bake the physics.", "bake_texture"),
        ("add_fcurve_modifier", "Add a modifier to animation curves.", "add_modifier"),
    ],
)
def test_a_tool_for_another_job_is_not_offered_as_the_alternative(name, description, other):
    assert other not in said(name, description, [other])


def test_a_tool_with_the_same_words_is_offered():
    assert "Say when to use `scene_get_info` instead." in said("get_scene_info", "Get scene facts.", ["scene_get_info"])


def test_an_edit_comes_with_the_gap_that_it_fills():
    found = reasons("get_layers", "List the open image's layers by depth, with their masks. Returns their titles.")
    assert any(why["edit"] for why in found.values())
    assert [
        why for why in found.values() if why["edit"] and (not why["missing"] or "No gap found." in why["evidence"])
    ] == []


@pytest.mark.parametrize(
    "table",
    ["Failure modes:\nFAILED — anything else; nothing changed", "OBJECT_EXISTS — the name is taken; nothing changed"],
)
def test_a_line_of_an_error_table_is_not_the_opening(table):
    purpose = reasons("add_cube", table)["purpose_clarity"]
    assert (purpose["evidence"], purpose["edit"]) == ([], "Open with a sentence that says what the tool does.")


def test_an_unknown_verb_is_not_called_missing():
    assert "Open with a verb" not in said("uv_pack", "Pack UV islands.")


def test_only_a_tool_that_acts_is_asked_for_its_effects():
    assert "side effects are missing" in said("layer_delete", "Delete a layer.")
    assert "side effects" not in said("board_status", "Overall state of the board.")


def test_a_tool_with_several_actions_is_not_called_read_only():
    assert "readOnlyHint: true" not in said("manage_layers", "List, add or remove layers.")


def test_a_parameter_is_asked_only_for_the_fact_that_it_lacks():
    properties = {"layer": {"type": "string"}, "angle": {"type": "number"}, "opacity": {"type": "number"}}
    text = "Tilt a layer.\nArgs:\n  layer: The layer.\n  angle: The tilt.\n  opacity: How solid. Range: 0 to 1."
    found = reasons("layer_tilt", text, schema={"properties": properties, "required": ["layer", "angle"]})
    assert found["parameter_semantics"]["missing"] == [
        "No unit or range is given for `angle`.",
        "No default is given for `opacity`.",
    ]
