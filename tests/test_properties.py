"""What holds for every merge. `./test.sh --hypothesis-profile=long` tries far more examples."""

import json
from itertools import permutations, product

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from mow_merge import Policy, Side, merge
from mow_merge.core.merge import merge_texts
from mow_merge.core.model.three import Three
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.core.text.likeness import ALIKE, text_likeness
from mow_merge.core.text.markers import joined_text
from support.documents import histories, records, tags
from support.outline_edits import (
    ALL_EDITS,
    FIELD_EDITS,
    HEADING_EDITS,
    ITEM_EDITS,
    NEUTRAL_WORD,
    Editor,
    independent_edits,
    overlapping_edits,
)
from support.outlines import lineages, nodes, read


@given(histories() | overlapping_edits())
def test_an_unchanged_side_yields_the_other(history):
    base, changed, _ = history.texts()
    assert merge(base, base, changed, history.path).text == changed
    assert merge(base, changed, base, history.path).text == changed


@given(histories() | overlapping_edits())
def test_equal_sides_yield_that_side(history):
    base, changed, _ = history.texts()
    assert merge(base, changed, changed, history.path).text == changed


@given(histories())
def test_swapping_the_sides_changes_only_the_order(history):
    base, ours, theirs = history.texts()
    one, other = merge(base, ours, theirs, history.path), merge(base, theirs, ours, history.path)
    assert one.is_clean == other.is_clean
    assert not one.is_clean or tags(one.text) == tags(other.text)


@given(histories())
def test_every_addition_survives_once_or_is_on_record(history):
    result = merge(*history.texts(), history.path)
    lost = tags(" ".join(decision.lost for decision in result.decisions))
    for tag in {tag for side in history.sides for tag in records(side)} - records(history.base).keys():
        count = tags(result.text).count(tag)
        assert count == 1 or (count == 0 and tag in lost) or (count > 1 and not result.is_clean)


@given(histories())
def test_no_removal_returns_and_nothing_untouched_goes(history):
    result = merge(*history.texts(), history.path)
    for tag, record in records(history.base).items() if result.is_clean else ():
        versions = {records(side).get(tag) for side in history.sides}
        if versions <= {None, record}:
            assert tags(result.text).count(tag) == (None not in versions)


@given(histories())
def test_merging_the_same_side_again_changes_nothing(history):
    base, ours, theirs = history.texts()
    first = merge(base, ours, theirs, history.path)
    if first.is_clean:
        again = merge(base, first.text, theirs, history.path)
        assert again.text == first.text or not again.is_clean


@given(histories(sides=3, rewords=False))
def test_three_branches_in_any_order_keep_the_same_records(history):
    base, *sides = history.texts()
    outcomes = set()
    for first, second, third in permutations(sides):
        both = merge(base, first, second, history.path)
        if both.is_clean and (every := merge(base, both.text, third, history.path)).is_clean:
            outcomes.add(tuple(tags(every.text)))
    assert len(outcomes) <= 1


@given(histories())
def test_edits_of_different_sections_all_apply(history):
    base, (ours, theirs) = history.base, history.sides
    # Theirs gives up its edits of any section that ours changed.
    taken = {name for name in base | ours if base.get(name) != ours.get(name)}
    theirs = {name: (base if name in taken else theirs).get(name) for name in base | theirs}
    theirs = {name: section for name, section in theirs.items() if section is not None}
    expected = {name: (ours if name in taken else theirs).get(name, []) for name in ours | theirs}
    result = merge(*history._replace(sides=[ours, theirs]).texts(), history.path)
    assert result.is_clean
    assert tags(result.text) == sorted(records(expected))


_INDEPENDENT = {
    "appends": independent_edits((Editor.append,), most_sections=1),
    "items": independent_edits(ITEM_EDITS, most_sections=2),
    "headings": independent_edits((Editor.tick, Editor.append, *HEADING_EDITS), most_sections=2),
    "fields": independent_edits(FIELD_EDITS, most_sections=1),
    "all": independent_edits(),
}


@pytest.mark.parametrize("edits", _INDEPENDENT)
@given(data=st.data())
def test_edits_of_different_items_all_apply(edits, data):
    history = data.draw(_INDEPENDENT[edits])
    result = merge(*history.texts(), history.path)
    assert result.text == history.expected
    assert result.is_clean


def _versions(history, key):
    """The node's lineage in each version that has it."""
    return [
        one for version in (history.base, *history.sides) for one in lineages(version) if one[-1].key == key
    ]


@given(overlapping_edits((Editor.replace, Editor.remove, *ALL_EDITS), (Editor.tick,)) | overlapping_edits())
def test_no_task_is_ticked_that_neither_side_ticked(history):
    result = merge(*history.texts(), history.path)
    allowed = set()
    for lineage in (one for side in history.sides for one in lineages(side) if one[-1].ticked):
        # The heading tells apart two tasks with the same words. A nested task may move with its parent.
        sections = {one[2].key for one in _versions(history, lineage[4].key)}
        headings = {one[-1].text for key in sections for one in _versions(history, key)}
        allowed |= set(product((one[-1].text for one in _versions(history, lineage[-1].key)), headings))
    ticked = {(line.text, line.heading) for line in read(result.text) if line.ticked}
    assert not result.is_clean or ticked <= allowed


@given(overlapping_edits())
def test_every_new_text_is_in_the_result_or_on_record(history):
    result = merge(*history.texts(), history.path)
    old, kept = {node.text for node in nodes(history.base)}, {line.text for line in read(result.text)}
    for node in (node for side in history.sides for node in nodes(side) if node.text not in old):
        text = node.text.strip('"')
        # Whole lines are compared, since one task's words may be the start of another's.
        is_kept = text in result.text if node.kind == "scalar" else text in kept
        assert is_kept or any(text in decision.lost for decision in result.decisions)


def _place(heading, label):
    return heading.removeprefix(NEUTRAL_WORD), label


@given(
    overlapping_edits((Editor.move, *HEADING_EDITS), (Editor.append, Editor.insert, Editor.nest))
    | overlapping_edits()
)
def test_a_new_item_stays_under_its_heading_label_and_parent(history):
    result = merge(*history.texts(), history.path)
    old, lines = {node.key for node in nodes(history.base)}, read(result.text) if result.is_clean else []
    for side, lineage in ((tree, one) for tree in history.sides for one in lineages(tree)):
        if lineage[-1].kind != "item" or lineage[-1].key in old:
            continue
        # An item like one that its side removed reads as an edit of that one, and goes where that went.
        removed = old - {node.key for node in nodes(side)}
        if any(
            node.key in removed and text_likeness(node.text, lineage[-1].text) >= ALIKE
            for node in nodes(history.base)
        ):
            continue
        # A nested item goes wherever its parent went, under whichever wording the parent now has.
        parents = _versions(history, lineage[-2].key) if lineage[-2].kind == "item" else []
        places = {_place(one[2].text, one[3].text) for one in (lineage, *parents)}
        for line in (line for line in lines if line.text == lineage[-1].text):
            assert _place(line.heading, line.label) in places
            assert line.parent in ({one[-1].text for one in parents} or {""})


class _StrictLoader(yaml.SafeLoader):
    """YAML forbids a repeated key, but PyYAML would let the last one win."""

    def construct_mapping(self, node, deep=False):
        mapping = super().construct_mapping(node, deep)
        assert len(mapping) == len(node.value), "A key is repeated."
        return mapping


def _front_matter(text):
    head = text.partition("# Project\n")[0].strip()
    if not head:
        return {}
    first, *lines, last = head.splitlines()
    assert first == last == "---"
    return yaml.load("\n".join(lines), _StrictLoader)


@given(overlapping_edits((Editor.add_field, *FIELD_EDITS)))
def test_valid_front_matter_stays_valid(history):
    result = merge(*history.texts(), history.path)
    for text in [*history.texts(), *[result.text] * result.is_clean]:
        assert isinstance(_front_matter(text), dict)


_VALUES = st.recursive(
    st.sampled_from([None, True, 1, 2, "a", "b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["id", "x", "y"]), inner),
    max_leaves=6,
)
_OBJECTS = st.dictionaries(st.sampled_from("abcd"), _VALUES)


@given(st.tuples(_OBJECTS, _OBJECTS, _OBJECTS), st.sampled_from([None, 2]))
def test_json_parses_whichever_side_is_chosen_in_each_conflict(values, indent):
    texts = Three(*(json.dumps(value, indent=indent) for value in values))
    outcome = merge_texts(texts, "data.json", policy_for(Policy(), "data.json"))
    hunks = sum(not isinstance(piece, str) for piece in outcome.pieces)
    for choices in product(Side, repeat=min(hunks, 4)):
        sides = iter(choices)
        merged = json.loads(
            joined_text(outcome.pieces, lambda hunk, sides=sides: hunk.of(next(sides, Side.OURS)))
        )
        assert merged.keys() >= values[1].keys() & values[2].keys()


@given(st.tuples(*[st.tuples(_OBJECTS, st.sampled_from([None, True, False]), st.sampled_from([2, 4]))] * 3))
def test_yaml_in_any_style_merges_as_its_json_does(versions):
    texts = Three(*(yaml.safe_dump(value, default_flow_style=flow, indent=n) for value, flow, n in versions))
    outcome = merge_texts(texts, "data.yaml", policy_for(Policy(), "data.yaml"))
    as_json = merge(*(json.dumps(value, sort_keys=True) for value, _, _ in versions), "data.json")
    for side in Side:
        merged = yaml.load(outcome.text_for(side), _StrictLoader)
        assert merged.keys() >= versions[1][0].keys() & versions[2][0].keys()
        assert outcome.conflicts or not as_json.is_clean or merged == json.loads(as_json.text)
