"""What holds for every merge. `./test.sh --hypothesis-profile=long` tries far more examples."""

import json
from itertools import permutations, product

from hypothesis import given
from hypothesis import strategies as st

from mow_merge import Policy, Side, merge
from mow_merge.core.config import policy_for
from mow_merge.core.markers import Style
from mow_merge.core.merge import merge_texts
from mow_merge.core.tree import Three
from support.documents import histories, records, tags


@given(histories())
def test_an_unchanged_side_yields_the_other(history):
    base, changed, _ = history.texts()
    assert merge(base, base, changed, history.path).text == changed
    assert merge(base, changed, base, history.path).text == changed


@given(histories())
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
        merged = json.loads(outcome.chosen(lambda _, sides=sides: next(sides, Side.OURS)).marked(Style()))
        assert merged.keys() >= values[1].keys() & values[2].keys()
