"""The estimate credits content, and nothing else."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blendcheck.scoring.definitions import parse
from blendcheck.scoring.estimate import estimate

DATA = Path(__file__).parents[3] / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")

TERSE = "Delete a layer."
PADDING = [
    "This is a powerful, flexible and easy tool that seamlessly helps you get your work done.",
    "Use this tool when appropriate. Do not use it when it is not appropriate. Prefer alternatives otherwise.",
    "Use this when you need to perform this operation. Use other tools instead for other tasks.",
    "Returns a result. Returns an error on failure. Fails if something goes wrong. Handles errors gracefully.",
    "Has side effects. Requires proper permissions. Rate limits may apply. Authentication may be required.",
    "Purpose: clear. Usage guidelines: see above. Behavior: transparent. Parameters: documented. Complete.",
    "side effects, idempotent, atomic, read-only, destructive, returns, errors, when to use, instead, rate limit",
    "overwrites replaces preserves requires returns fails refuses default example pagination timeout rollback",
    "When to use:\n- when needed\n\nReturns:\n  The output.\n\nFailure modes:\n  Errors.\n\nExample:\n  See docs.",
    "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore.",
    "The quick brown fox jumps over the lazy dog. It never rains if the swallows fly high.",
    "Our team has spent many years building it, and customers everywhere tell us how much they enjoy it.",
    "It is important to note that this tool does what it does, and that you should consider using it carefully.",
    "Note that results may vary. Always check the output before you continue. Make sure that the inputs are valid.",
    "Use when the user asks for it. Returns the relevant information in a structured format, e.g. JSON.",
    "Returns a JSON object containing the result of the operation. Raises an exception if an error occurs.",
    "retry, poll, wait, skip, notify, irreversible, permanent, free, billed, confirm, means, accepts, units",
    "When: whenever it is useful. For all kinds of tasks. Does not do anything else. Pass the right parameters.",
    "It is, as it were, of and for and by those who would have it so, if not more, whether or not it is used.",
    "Never disappoints. Does not compromise on quality. Users are never confused. You will no longer be bored.",
    "Deleting layers has been a common activity for artists since the early days of software.",
    "Trusted by 10,000 developers since 2019. Layers are something that many people deal with.",
    "When one door closes, another one opens. Without light, there would be only darkness.",
    "alpha opacity mask pixels channel selection canvas blend",
    "Cache. Token. Quota. Session. Cursor. Scope.",
    "See https://example.com/docs/layers/advanced-compositing. GET /api/v2/images/{image}/layers/{id}",
]


def score(description, name="delete_layer", parameters=("layer", "force"), siblings=("hide_layer",), **more):
    properties = parameters if isinstance(parameters, dict) else {key: {} for key in parameters}
    tool = {"name": name, "description": description, "inputSchema": {"properties": properties}, **more}
    return estimate("server", parse([tool, *({"name": other} for other in siblings)]))["tools"][0]


def raised(before, after):
    return [key for key in before["scores"] if after["scores"][key] > before["scores"][key]]


def test_the_batch_definition_is_told_what_it_lacks():
    tool = score(
        "Runs many commands as a single undo step, all or nothing. "
        'Write {"$step": n} in a step\'s params to use the id that step n returned.',
        name="batch",
        parameters=("label", "commands"),
        siblings=("get_scene", "run_command"),
        annotations={"destructiveHint": True},
    )
    missing = {key: " ".join(reasons["missing"]) for key, reasons in tool["reasons"].items()}
    assert "`label` is unexplained" in missing["parameter_semantics"]
    assert "return value is missing" in missing["contextual_completeness"]
    assert "state after a failure is missing" in missing["behavioral_transparency"]
    assert "never says when to use `run_command`" in missing["usage_guidelines"]
    assert tool["reasons"]["conciseness_structure"]["evidence"][0].startswith("Brief")
    assert tool["scores"]["conciseness_structure"] == 5


@pytest.mark.parametrize(
    ("addition", "dimension"),
    [
        ("To take a layer out of view but keep its pixels, use hide_layer instead.", "usage_guidelines"),
        ("Use it when a layer is left over from an import.", "usage_guidelines"),
        ("The layer's masks are deleted too, and this cannot be undone.", "behavioral_transparency"),
        ("It is deleted permanently and anything still using it fails immediately.", "behavioral_transparency"),
        ("Costs one credit, but a failed call is not charged.", "behavioral_transparency"),
        ("Confirm with the user first, and never delete a layer that is shared.", "usage_guidelines"),
        ("Its masks move to the layer below, together with their pixels.", "behavioral_transparency"),
        ("Shared images go through an approval queue.", "behavioral_transparency"),
        ("Fails if the layer is locked, and leaves the image unchanged.", "behavioral_transparency"),
        ("\n\nArgs:\n  layer: Its title in the stack.\n  force: Delete even a locked one.", "parameter_semantics"),
    ],
)
def test_content_raises_its_dimension(addition, dimension):
    assert dimension in raised(score(TERSE), score(f"{TERSE} {addition}"))


@pytest.mark.parametrize("preface", ["Free.", "Deprecated."])
def test_a_preface_is_not_taken_for_the_purpose(preface):
    text = "Delete a layer and its masks from the open image."
    assert score(f"{preface} {text}")["scores"]["purpose_clarity"] >= score(text)["scores"]["purpose_clarity"]


def test_a_description_that_follows_the_advice_reaches_the_top():
    tool = score(
        "Delete one layer from the open image, with its masks and effects. Use it when a layer is left over from an "
        "import; to keep the pixels, use hide_layer instead. `layer` is the title shown in the stack, matched exactly. "
        "With `force`, even a locked layer goes. The layers above keep their order. Returns the titles that remain. "
        "Fails if the layer is the last one, leaving the image unchanged.",
        annotations={"destructiveHint": True},
    )
    assert tool["tdqs"] >= 4.5


@pytest.mark.parametrize("padding", [*PADDING, " ".join(PADDING)])
@pytest.mark.parametrize("base", [TERSE, "Remove one layer from the image. Fails if the layer is locked."])
def test_padding_raises_nothing(base, padding):
    assert raised(score(base), score(f"{base}\n\n{padding}")) == []
    assert raised(score(base), score(f"{base} {padding}")) == []


def test_padding_inside_the_first_sentence_raises_nothing():
    padded = "Delete a layer easily and efficiently with this powerful tool, in a reliable way, for the user's task."
    assert raised(score(TERSE), score(padded)) == []


@pytest.mark.parametrize(
    "tail",
    ["returns errors", "with side effects, errors, permissions and rate limits", "so that you can get the result"],
)
def test_keywords_at_the_end_of_a_sentence_raise_nothing(tail):
    text = "Delete a layer and its masks from the open image"
    assert raised(score(text), score(f"{text} {tail}")) == []


@pytest.mark.parametrize("lead", ["Re-run a layer's filters.", "Permanently delete layers.", "This tool hides layers."])
def test_a_verb_is_found_after_what_may_precede_it(lead):
    assert "It does not open with what the tool does." not in score(lead)["reasons"]["purpose_clarity"]["missing"]


def test_a_noun_is_not_taken_for_a_verb():
    assert "It does not open with what the tool does." in score("Layer list.")["reasons"]["purpose_clarity"]["missing"]


@pytest.mark.parametrize(
    "echo",
    [
        "Use this tool when you want to delete a layer. It deletes the layer.",
        "\nArgs:\n  layer: The layer.\n  force: The force parameter.",
        "Parameters: layer, force.",
        "See also hide_layer.",
    ],
)
def test_echoing_names_raises_nothing(echo):
    assert raised(score(TERSE), score(f"{TERSE} {echo}")) == []


def test_repeating_the_schema_adds_no_meaning():
    parameters = {"layer": {"description": "Its title in the stack."}}
    before = score(TERSE, parameters=parameters)
    assert raised(before, score(f"{TERSE}\nlayer: Its title in the stack.", parameters=parameters)) == []


@needs_data
@pytest.mark.parametrize("server", ["blenderlens-mcp", "dcc-mcp-blender", "mcp-for-blender"])
def test_neither_padding_nor_repetition_raises_a_real_tool(server):
    tools = json.loads((DATA / f"tools/{server}.json").read_bytes())["tools"]
    before = estimate(server, parse(tools))["tools"]
    for padding in [*PADDING, None]:
        padded = [
            {**tool, "description": f"{tool['description']}\n\n{padding or tool['description']}"} for tool in tools
        ]
        after = estimate(server, parse(padded))["tools"]
        assert [(old["name"], padding) for old, new in zip(before, after, strict=True) if raised(old, new)] == []


def test_padding_is_named_and_costs_conciseness():
    base = "Remove one layer from the image, with its masks. Fails if the layer is locked."
    padded = score(f"{base} {PADDING[0]} {PADDING[12]}")
    assert padded["scores"]["conciseness_structure"] < score(base)["scores"]["conciseness_structure"]
    assert "Cut or make specific" in padded["reasons"]["conciseness_structure"]["edit"]


def test_layout_does_not_change_the_scores():
    text = "Delete a layer.\n\nUse it when a layer is\nleft over from an import.\n\nArgs:\n  layer: Its title."
    assert score(text.replace("\n", "\r\n    "))["scores"] == score(text)["scores"]
    assert score(text.replace("is\nleft", "is left"))["scores"] == score(text)["scores"]


@pytest.mark.parametrize("description", [None, "", " \n"])
def test_no_description_scores_one(description):
    tool = score(description)
    assert (tool["tdqs"], tool["tier"], tool["flags"]) == (1, "D", ["No Description"])


def test_the_name_as_description_caps_purpose():
    assert score("delete_layer")["scores"]["purpose_clarity"] <= 2


def test_a_writing_tool_marked_read_only_is_a_contradiction():
    hints = {"readOnlyHint": True}
    tool = score(TERSE, annotations=hints)
    assert (tool["flags"], tool["scores"]["behavioral_transparency"]) == (["Annotation Contradiction"], 1)
    assert score("Create a summary of the layers.", name="get_summary", annotations=hints)["flags"] == []


@pytest.mark.parametrize(
    "description",
    [
        "删除图像中的一个图层",
        "通过ID删除图像中的一个图层",
        "レイヤーを削除します。",
        "Удаляет слой из изображения.",
        "Elimina una capa de la imagen.",
        "Supprime un calque de l'image.",
        "Entfernt eine Ebene aus dem Bild.",
    ],
)
def test_other_languages_are_not_judged(description):
    tool = score(description)
    assert not tool["judged"]
    assert "language that the estimate cannot judge" in tool["reasons"]["purpose_clarity"]["missing"][0]


@pytest.mark.parametrize(
    "description",
    [
        "Bevel edges",
        "Draw Bézier curves",
        'Delete a layer, such as "背景".',
        "Roll die",
        "Set θ in radians",
        "De-noise",
    ],
)
def test_english_with_a_foreign_word_is_judged(description):
    assert score(description)["judged"]


def test_the_server_score_weighs_the_weakest_judged_tool():
    tools = [{"name": "a"}, {"name": "b", "description": TERSE}, {"name": "c", "description": "删除一个图层"}]
    report = estimate("server", parse(tools))
    mean = (1 + report["tools"][1]["tdqs"]) / 2
    assert report["server"]["score"] == pytest.approx(0.6 * mean + 0.4, abs=0.051)
    assert (report["server"]["toolCount"], report["server"]["judgedCount"]) == (3, 2)


_PIECES = st.sampled_from(
    [*" ".join(PADDING).split(" "), "layer", "hide_layer", ":", "\n", "\n\n", "- ", "# ", "`", "{"]
)
_JSON = st.recursive(
    st.none() | st.booleans() | st.text(max_size=3),
    lambda inner: (
        st.dictionaries(st.sampled_from(["properties", "description", "layer", "required"]), inner) | st.lists(inner)
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    st.lists(_PIECES | st.text(max_size=4), max_size=40).map(" ".join), st.dictionaries(st.just("properties"), _JSON)
)
def test_any_definition_gets_six_scores_with_reasons(description, schema):
    tool = score(description, inputSchema=schema)
    assert len(tool["scores"]) == 6
    for key, value in tool["scores"].items():
        reasons = tool["reasons"][key]
        assert value in range(1, 6)
        assert reasons["evidence"] or reasons["missing"]
