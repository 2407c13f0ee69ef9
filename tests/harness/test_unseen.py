"""On a server written the way people write them, a pass means that the rule was seen to hold."""

import pytest

CHECKS = ("refs-resolve", "undo-step", "rollback", "failure-modes", "context", "main-thread", "annotations")
# For each broken tool, the rules that it breaks in each check. Any of several rules is right where they stand together.
BROKEN = {
    "label_from_beside": {"rollback": "debris.values"},
    "label_from_text": {"rollback": "debris.values"},
    "label_from_a_thread": {"rollback": "debris.values", "main-thread": "thread.not-main"},
    "label_after_pushing": {"undo-step": "undo.incomplete undo.redo-differs", "rollback": "debris.step"},
    "tag_forgetting_the_old_tag": {"rollback": "debris.lost"},
    "weigh_keeping_the_new_weight": {"rollback": "debris.values"},
    "paint_in_prose": {"failure-modes": "debris.unused"},
    "create_misnamed": {"refs-resolve": "refs.missing"},
    "inspect_misnaming": {"refs-resolve": "refs.missing"},
    "inspect_misnaming_on_rigs": {"refs-resolve": "refs.missing"},
    "parent_unchecked": {"failure-modes": "debris.values"},
    "show_leaving_the_mode": {"context": "mode.switched"},
    "hide_with_a_checkpoint": {"failure-modes": "debris.lost"},
    "label_restoring_from_a_copy": {"rollback": "crash"},
    "key_after_pushing": {"undo-step": "crash undo.incomplete undo.redo-differs", "rollback": "debris.step"},
    "export_in_place": {"rollback": "debris.file"},
}

UNTRACED_STAMP = """start = '''
import time
@bpy.app.handlers.load_post.append
@bpy.app.handlers.persistent
def stamp(*_):
    bpy.context.scene["loaded"] = time.time()
'''"""


@pytest.fixture(scope="module")
def outcome(shared_project):
    shared_project.configure("[dialect]", tools="wild", blender="bookkeeping = ['scenes[*].zoo_status']")
    return shared_project.check(*(f"--check={check}" for check in CHECKS))


def test_exactly_the_broken_tools_fail(outcome):
    assert outcome.having("fail", "error") == {tool: set(checks) for tool, checks in BROKEN.items()}


@pytest.mark.parametrize("tool", BROKEN)
def test_each_fails_for_its_own_reason(outcome, tool):
    for check, rules in BROKEN[tool].items():
        assert outcome.finding(tool, check)["rule"] in rules.split()


def test_what_could_not_be_seen_is_untested(outcome):
    assert outcome.having("untested") == {"label_out_of_sight": {"rollback"}, "set_always_refusing": set(CHECKS)}
    assert "show_name" in outcome.results("label_out_of_sight", "rollback")[0]["message"]


@pytest.mark.parametrize(
    ("tool", "file"), [("label_from_beside", "../beside.py"), ("label_from_text", "<exec>")], ids=["module", "exec"]
)
def test_code_outside_the_add_on_has_source_lines(outcome, tool, file):
    at = outcome.finding(tool, "rollback")["at"]
    assert (at["file"], at["code"]) == (file, "obj.show_axis = True")


def test_the_correct_twins_are_put_to_the_test(outcome):
    passed = outcome.having("pass")
    for tool in ("label_from_beside_ok", "label_from_text_ok", "fit_with_an_error_ok", "hide_with_a_status_ok"):
        assert {"undo-step", "rollback", "failure-modes"} <= passed[tool]
    assert "rollback" in passed["export_ok"]
    assert "undo-step" in passed["label_by_a_fallback_ok"]
    assert "annotations" in passed["inspect_with_a_status_ok"]


def test_a_pointer_that_one_undo_drops_is_not_blamed_on_the_tool(outcome):
    assert outcome.results("delete_with_an_unlucky_undo_ok", "undo-step")[0]["message"] == "one step, 'Delete'"


def test_a_change_to_the_interface_is_no_matter_for_undo_or_rollback(outcome):
    assert {"undo-step", "rollback"} <= outcome.having("skip")["set_overlay_ok"]


def test_deferred_work_belongs_to_the_call_that_put_it_off(outcome):
    assert outcome.results("label_later_ok", "undo-step")[0]["steps"] == 1


def test_a_heartbeat_is_learned_and_a_status_property_must_be_named(project):
    (project.configure("[dialect]", tools="wild").folder / "test_idle.py").write_text("""
import time

def test_idle(blendcheck):
    blendcheck.call("list_objects_ok")
    time.sleep(1.2)  # The heartbeat writes meanwhile.
    assert blendcheck.call("list_objects_ok").changes == []
    assert "zoo_status" in blendcheck.call("inspect_with_a_status_ok", {"object_name": "Cube"}).diff
""")
    outcome = project.run("-q", module="pytest")
    assert outcome.code == 0, outcome.out


@pytest.mark.parametrize(
    ("tools", "hook"), [("correct stamping", ""), ("correct", UNTRACED_STAMP)], ids=["traced", "not"]
)
def test_what_the_add_on_does_on_a_file_load_is_no_debris(project, tools, hook):
    checks = {"failure-modes", "rollback", "undo-step", "context"}
    outcome = project.configure(tools=tools, blender=hook).check(
        "--tool=rig_create", *(f"--check={it}" for it in checks)
    )
    assert outcome.having("pass") == {"rig_create": checks}, outcome.out


def test_an_optional_input_is_judged_by_the_difference_that_it_makes(project):
    cases = "[tools.'*_object']\ncases = [{ arguments = { objectName = 'Cube' }, variants = true }]"
    outcome = project.configure(f"{cases}\n[tools.list_objects]\ncases = [{{}}]", tools="subtle")
    outcome = outcome.check("--check=effect", "--check=refs-match")
    assert {tool for tool, checks in outcome.having("fail").items() if "effect" in checks} == {"dress_object"}
    assert "refs-match" in outcome.having("pass")["hide_modifier"]


def test_a_tool_that_only_undoes_needs_no_config(project):
    case = "[tools.take_back]\ncases = [{ setup = [{ command = 'label_object', params = { objectName = 'Cube' } }] }]"
    outcome = project.configure(case, tools="subtle").check("--tool=take_back")
    assert outcome.having("fail", "untested", "error") == {}
    assert {"undo-step", "context", "chains"} <= outcome.having("skip")["take_back"]
