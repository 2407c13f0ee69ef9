"""Each broken specimen is caught by the right check, and no correct twin raises an alarm."""

import shutil

import pytest

# The check that must catch it comes first. Any others are further rules that the same bug really breaks.
FAILURES = {
    "create_snake_key": ["refs-match"],
    "create_bare_key": ["refs-match"],
    "create_dead_hint": ["refs-match"],
    "paint_unlisted": ["refs-match"],
    "create_echo": ["refs-resolve"],
    "create_active_ref": ["refs-resolve"],
    "create_lowered_ref": ["refs-resolve"],
    "create_unlinked": ["refs-resolve"],
    "rename_echo": ["refs-resolve"],
    "rename_bone_echo": ["refs-resolve"],
    "spawn_default_echo": ["refs-resolve"],
    "add_view_layer_echo": ["refs-resolve"],
    "coat_echo": ["refs-resolve", "refs-match"],
    "spawn_echo": ["refs-resolve"],
    "duplicate_source_ref": ["refs-resolve"],
    "create_two_pushes": ["undo-step"],
    "create_no_push": ["undo-step"],
    "move_push_first": ["undo-step", "rollback"],
    "list_pushing": ["undo-step"],
    "measure_pushing": ["undo-step"],
    "spawn_second_choice": ["undo-step"],
    "manage_pushing_to_read:get": ["undo-step"],
    "reset_unguarded": ["rollback"],
    "transform_unguarded": ["rollback"],
    "tag_with_limits": ["rollback"],
    "move_not_restored": ["rollback"],
    "nudge_in_place": ["rollback"],
    "rig_leaves_data": ["rollback", "failure-modes"],
    "create_rollback_by_undo": ["rollback"],
    "hide_as_it_goes": ["failure-modes"],
    "modifier_leaky": ["failure-modes"],
    "mark_with_typo": ["failure-modes"],
    "ink_any_type": ["failure-modes"],
    "move_undocumented": ["failure-modes"],
    "create_never_refusing": ["failure-modes"],
    "rig_without_table": ["failure-modes"],
    "move_drifted": ["snapshot"],
    "move_side_effect": ["snapshot"],
    "create_hidden_error": ["envelope"],
    "create_noisy": ["envelope"],
    "create_codeless": ["envelope"],
    "create_narrow_schema": ["envelope"],
    "create_not_a_number": ["envelope"],
    "create_answering_twice": ["envelope"],
    "create_two_stories": ["envelope"],
    "create_noisy_afterwards": ["envelope"],
    "count_in_a_worker": ["main-thread"],
    "read_in_a_worker": ["main-thread"],
    "peek_off_thread": ["main-thread"],
    "label_by_handing_over": ["main-thread"],
    "inspect_off_thread": ["main-thread"],
    "count_off_thread": ["main-thread"],
    "move_in_a_worker": ["main-thread"],
    "move_pushing_in_edit_mode": ["context"],
    "move_leaving_the_mode": ["context"],
    "set_rotation_mode": ["context"],
    "move_editing_another": ["context"],
    "move_astray_in_pose_mode": ["context"],
    "add_cube_merging": ["context"],
    "move_read_only": ["annotations"],
    "create_idempotent": ["annotations"],
    "delete_harmless": ["annotations"],
    "replace_harmless": ["annotations"],
    "strip_faces_harmless": ["annotations"],
    "swap_modifiers_harmless": ["annotations"],
    "rig_flat": ["composite"],
    "rig_connected": ["composite"],
    "batch_many_steps": ["batch", "undo-step", "rollback", "failure-modes"],
    "batch_partial": ["batch", "failure-modes"],
    "batch_shallow": ["batch"],
    "batch_primary_only": ["batch"],
    "batch_last_step": ["batch"],
    "batch_ignoring_ref": ["batch"],
    "batch_marking": ["batch"],
}
WARNINGS = {
    "create_silent": {"refs-match"},
    "create_unlabelled": {"undo-step"},
    "create_swallowing": {"rollback"},
    "move_itemless": {"envelope"},
}
# The checks that these specimens were written for. Those on what a tool does have specimens of their own.
CONTRACT = sorted({f"--check={checks[0]}" for checks in FAILURES.values()} | {"--check=chains"})
FORGETFUL = ("create_predicting", "move_caching")
LONG_SEEDS = [pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 20)]


@pytest.fixture(scope="module")
def zoo(shared_project):
    shutil.copytree(shared_project.specimens, shared_project.folder, dirs_exist_ok=True)
    assert (
        shared_project.check("--tool=move_object", "--tool=stamp_new", "--check=snapshot", "--update-snapshots").code
        == 0
    )
    goldens = shared_project.folder / "snapshots"
    for tool in ("move_drifted", "move_side_effect"):
        shutil.copy(goldens / "move_object.ambr", goldens / f"{tool}.ambr")
    return shared_project


@pytest.fixture(scope="module")
def outcome(zoo):
    return zoo.check("--verbose", *CONTRACT)


def assert_exact_verdicts(outcome):
    assert outcome.code == 1
    assert outcome.having("untested", "error") == {"label_by_handing_over": {"rollback"}}  # No fault can reach it.
    assert outcome.having("fail") == {tool: set(checks) for tool, checks in FAILURES.items()}
    assert outcome.having("warn") == WARNINGS


def test_exactly_the_broken_tools_fail(outcome):
    assert_exact_verdicts(outcome)


@pytest.mark.parametrize("seed", LONG_SEEDS)
def test_verdicts_hold_for_any_seed(zoo, seed):
    assert_exact_verdicts(zoo.check(f"--seed={seed}", *CONTRACT))


def test_every_check_passes_on_a_twin(outcome):
    twins = [checks for tool, checks in outcome.having("pass").items() if tool not in FAILURES]
    assert set().union(*twins) == {result["check"] for result in outcome.results()}


@pytest.mark.parametrize("tool", FAILURES)
def test_a_finding_points_at_a_real_line(zoo, outcome, tool):
    found = outcome.finding(tool, FAILURES[tool][0])
    lines = (zoo.folder / "zoo" / found["at"]["file"]).read_text(encoding="utf-8").splitlines()
    assert lines[found["at"]["line"] - 1].strip() == found["at"]["code"]
    assert found["fix"]


def test_debris_is_told_in_the_designed_form(outcome):
    block = outcome.out.split("FAIL rollback  rig_leaves_data  [stage]  ")[1].split("\n\n")[0]
    assert block.splitlines()[0].endswith(" fault points")
    assert "first at  kit.py:" in block
    assert "bpy.data.objects.new(name, data)" in block
    assert 'left      + armatures["Hero"]  (0 users)' in block
    assert "rerun     blendcheck check --tool rig_leaves_data --check rollback --fault 2" in block


def test_the_same_debris_is_one_finding(outcome):
    (result,) = outcome.results("rig_leaves_data", "rollback")
    (found,) = result["findings"]
    assert found["faults"] == [point["number"] for point in result["points"]][1:]
    assert result["points"][0]["outcome"] == "clean"


def test_origins_are_told_apart(outcome):
    assert outcome.finding("rig_leaves_data", "rollback")["origin"] == "injected-fault"
    assert outcome.finding("rig_leaves_data", "failure-modes")["origin"] == "bad-input"
    assert outcome.finding("create_no_push", "undo-step")["origin"] == "call"


def test_a_rerun_command_gives_that_one_trial(zoo, outcome):
    found = outcome.finding("nudge_in_place", "rollback")
    assert found["at"]["code"] == 'obj["nudged"] = True'
    again = zoo.check(*found["rerun"].split()[2:])
    assert again.report["faultPoints"] == 1
    assert again.finding("nudge_in_place", "rollback")["changes"] == found["changes"]


def test_a_fault_number_that_no_call_has_is_no_pass(zoo):
    assert zoo.check("--tool=move_object", "--check=rollback", "--fault=99").code == 2


def test_the_commit_is_no_fault_point(outcome):
    (result,) = outcome.results("delete_object", "rollback")
    assert (result["status"], result.get("points")) == ("skip", None)


def test_failure_modes_come_from_a_docstring_and_unreached_codes_are_named(outcome):
    assert outcome.results("create_numbered", "failure-modes")[0]["codes"] == {"FAILED": True}
    assert "no call reached OBJECT_NOT_FOUND" in outcome.results("create_empty", "failure-modes")[0]["message"]


@pytest.mark.parametrize("seed", [0, *LONG_SEEDS])
def test_chains_find_and_shrink_what_needs_a_sequence(project, seed):
    project.configure(tools="correct forgetful")
    tools = [f"--tool={tool}" for tool in (*FORGETFUL, "create_numbered", "move_object")]
    outcome = project.check(
        *tools, "--check=undo-step", "--check=refs-resolve", "--check=chains", f"--seed={seed}", "--chain-steps=300"
    )
    assert outcome.having("fail") == {tool: {"chains"} for tool in FORGETFUL}
    assert "chains" in outcome.having("pass")["move_object"]
    replays = [outcome.finding(tool, "chains")["detail"] for tool in FORGETFUL]
    assert all(len(replay.splitlines()) <= 2 + 3 for replay in replays)

    if seed == 0:
        (project.folder / "test_replay.py").write_text(replays[0])
        assert "create_predicting: `objectName` is" in project.run("-q", module="pytest").out


@pytest.mark.long
def test_a_generated_batch_tells_wrong_step_resolvers_apart(project):
    wrong = {"batch_shallow", "batch_last_step", "batch_ignoring_ref"}
    outcome = project.configure(tools="correct batches").check(
        "--check=batch", *(f"--tool={tool}" for tool in ("batch", *wrong))
    )
    assert set(outcome.having("fail")) == wrong
    assert set(outcome.having("pass")) == {"batch"}


@pytest.mark.parametrize("sampler", ["sample_frame", "sample_frame_with_stack"])
def test_a_sampler_is_not_blamed_for_evaluating_new_keys(project, sampler):
    (project.configure().folder / "test_keys.py").write_text(f"""
def test_keys(blendcheck):
    chain = blendcheck.chain("stage")
    chain.call("key_twice", {{"objectName": "Cube"}})
    assert chain.call("{sampler}", {{}}).data_changes
""")
    outcome = project.run("-q", module="pytest")
    assert outcome.code == 0, outcome.out
