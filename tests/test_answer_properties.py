"""Honest resolutions pass, and each corruption of one is refused, stopped or logged."""

import json
import re

from hypothesis import assume, given
from hypothesis import strategies as st

from mow_merge import Policy
from mow_merge.core.model.setting import Setting
from mow_merge.core.model.three import Side, Three
from mow_merge.core.project.merge import merged_file
from mow_merge.core.project.tree import PLAIN
from mow_merge.core.questions.open_file import OpenFile, Option
from mow_merge.core.questions.settling import Remedy, settled
from mow_merge.core.text.markers import Style
from support.documents import Record, histories, tags

# With no stamp to go by, two rewordings of one record clash in every format.
POLICY = Policy('on-tie = "conflict"')


class Stop:
    def __init__(self, history, choices):
        self.path = history.path
        texts = Three(*(re.sub(r"T0\d:", "T00:", text) for text in history.texts()))
        self.merged = merged_file(texts, PLAIN, self.path, POLICY, Setting(), Style())
        self.file = OpenFile.untouched(self.path, self.merged, POLICY, Style())
        assume(self.file.parts and not self.merged.outcome.is_whole)
        # The clashes that have one cause are one question, so they get one answer.
        sides = {part.clash.reason if part.clash.is_joint else part.clash: None for part in self.file.parts}
        sides = dict(zip(sides, choices * len(sides), strict=False))
        answers = {part: sides.get(part.clash) or sides[part.clash.reason] for part in self.file.parts}
        self.honest = self.file.answered(answers)[0].text
        self.unclashed = set.intersection(*(set(tags(self.merged.outcome.text_for(side))) for side in Side))
        self.unclashed -= set(tags("".join(text for part in self.file.parts for text in part.texts)))
        self.unclashed -= set(tags("\n".join(one.kept for one in self.merged.decisions if one.is_notable)))

    def judged(self, text, remedy=Remedy.STOP):
        file = OpenFile.edited(self.path, self.merged, text, POLICY, Style())
        return settled(file, {}, remedy, [], POLICY, Setting())

    def unaccounted(self, done):
        """The records of the honest resolution that are neither in the file nor in the log."""
        logged = "\n".join(one.lost for one in (*done.decisions, *self.merged.decisions))
        return set(tags(self.honest)) - set(tags(f"{done.file.text}\n{logged}"))


@st.composite
def stops(draw):
    history = draw(histories())
    shape = draw(st.sampled_from(["task", "row", "text"]))

    def with_clash(version, words):
        return {**version, "Goals": [Record("ka999", shape, f"ship the {words} edition of it")]}

    sides = [with_clash(side, words) for side, words in zip(history.sides, ("red", "blue"), strict=True)]
    history = history._replace(base=with_clash(history.base, "first"), sides=sides)
    return Stop(
        history, draw(st.lists(st.sampled_from([Option.OURS, Option.THEIRS]), min_size=1, max_size=3))
    )


def without(text, path, tag):
    if path.endswith(".json"):
        data = json.loads(text)
        lists = {
            name: [one for one in value if one["id"] != tag]
            for name, value in data.items()
            if name[0].isupper()
        }
        return json.dumps(data | lists, indent=2, ensure_ascii=False)
    return re.sub(rf"(?m)^(?:```\n# .*\b{tag}\b.*\n```|.*- id: {tag}\n.*|.*\b{tag}\b.*)\n", "", text)


@given(stops(), st.sampled_from(["as it is", "reworded", "CRLF"]))
def test_an_honest_resolution_passes_and_its_losses_are_logged(stop, how):
    text = {
        "as it is": stop.honest,
        "reworded": re.sub(r"the (red|blue) edition", "a purple edition", stop.honest),
        "CRLF": stop.honest.replace("\n", "\r\n"),
    }[how]
    done = stop.judged(text)
    assert done.is_done
    assert done.file.text == text
    logged = "".join(one.lost for one in done.decisions)
    assert all(word in text + logged for word in ("red edition", "blue edition"))


@given(stops(), st.data())
def test_a_dropped_record_stops_and_is_restored_or_logged(stop, data):
    assume(stop.unclashed)
    tag = data.draw(st.sampled_from(sorted(stop.unclashed)))
    text = without(stop.honest, stop.path, tag)
    assert tag in tags("\n".join(stop.judged(text).shortfall.lacking))
    restored, accepted = (stop.judged(text, remedy) for remedy in (Remedy.RESTORE, Remedy.ACCEPT))
    assert restored.is_done
    assert tags(restored.file.text) == tags(stop.honest)
    assert accepted.is_done
    assert not stop.unaccounted(accepted)


@given(stops(), st.sampled_from(Side))
def test_a_side_that_is_taken_whole_stops_if_it_loses_anything(stop, side):
    text = stop.merged.versions.of(side)
    done = stop.judged(text)
    assert done.shortfall or not (stop.unclashed - set(tags(text)) or stop.unaccounted(done))
    restored = stop.judged(text, Remedy.RESTORE)
    assert restored.is_done
    assert stop.unclashed <= set(tags(restored.file.text))


@given(stops())
def test_an_id_that_stands_twice_is_refused(stop):
    if stop.path.endswith(".json"):
        data = json.loads(stop.honest)
        text = json.dumps(data | {"Goals": data["Goals"] * 2}, indent=2)
    elif stop.path.endswith(".md"):
        text = f"{stop.honest}\n## Work\n\n- [ ] **AUTH-01**: Sign in\n- [ ] **AUTH-01**: Sign out\n"
    else:
        text = re.sub(r"(?m)^(?:.*- id: ka999\n.*|.*ka999.*)\n", r"\g<0>\g<0>", stop.honest)
    assert re.search("ka999|AUTH-01|the key id twice", stop.judged(text, Remedy.ACCEPT).refusal)


@given(stops(), st.sampled_from(["<<<<<<< ours\n", "=======\n", ">>>>>>> theirs\n", "syntax"]))
def test_a_broken_resolution_is_refused(stop, fault):
    assume(fault != "syntax" or not stop.path.endswith(".md"))
    text = f"{stop.honest}\n\n" + ("{[\n" if fault == "syntax" else fault)
    assert "line" in stop.judged(text, Remedy.ACCEPT).refusal
