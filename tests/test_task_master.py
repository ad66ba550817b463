"""Parallel work in Task Master's tasks.json."""

import json
import re

import pytest

from support.tools import needs_git
from support.trackers import diverged, settle

PATH = ".taskmaster/tasks/tasks.json"


def task(id_, title, *dependencies, status="pending", **fields):
    return {"id": id_, "title": title, "status": status, "dependencies": list(dependencies), **fields}


def board(*tasks, **tags):
    def tag(tasks):
        done = sum(one["status"] == "done" for one in tasks)
        return {"tasks": tasks, "metadata": {"taskCount": len(tasks), "completedCount": done}}

    return json.dumps({name: tag(tasks) for name, tasks in {"master": tasks, **tags}.items()}, indent=2)


def merged(repo, *texts, how="merge"):
    diverged(repo, "task-master", PATH, *texts)
    settle(repo, how)
    return repo.read(PATH)


def land(repo, *texts, status=0):
    diverged(repo, "task-master", PATH, *texts)
    repo.git("switch", "feature")
    return repo.mow("land", status=status)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "wanted"),
    [("pending", "review", "done", "done"), ("done", "pending", "done", "pending")],
)
def test_the_status_stands_and_the_counts_follow(empty, base, ours, theirs, wanted):
    def version(first, second):
        return board(task(1, "Dig", status=first), task(2, "Sow", status=second))

    sides = (version(ours, "done"), version(theirs, "in-progress"))
    assert merged(empty, version(base, "pending"), *sides) == version(wanted, "done")


def test_a_dependency_is_the_same_as_a_number_and_as_a_string(empty):
    versions = (task(9, "Dig", 1, 2), task("9", "Dig", "1", "2", "3"), task(9, "Dig", 2, 3, 4))
    [found] = json.loads(merged(empty, *map(board, versions)))["master"]["tasks"]
    assert sorted(map(int, found["dependencies"])) == [2, 3, 4]


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("spelled", [int, str])
def test_a_task_is_renumbered_with_its_references_in_its_own_tag(empty, how, spelled):
    other = [task(2, "Paint"), task(3, "Dry", 2)]

    def sow(id_):
        steps = [task(2, "Rake", parentId=spelled(id_)), task(3, "Cover", 2, f"{id_}.2")]
        return task(spelled(id_), "Sow", subtasks=steps)

    dig, weed = task(1, "Dig"), task(2, "Weed", 1)
    versions = ([dig], [dig, weed], [dig, sow(2)], [dig, sow(2), task(3, "Water", spelled(2), "2.3")])
    found = merged(empty, *(board(*tasks, shed=other) for tasks in versions), how=how)
    assert found == board(dig, weed, sow(4), task(3, "Water", spelled(4), "4.3"), shed=other)


def test_a_subtask_is_renumbered_with_its_references(empty):
    def version(steps, *dependencies):
        return board(task(1, "Dig", subtasks=steps), task(2, "Sow", *dependencies))

    ours, theirs = version([task(1, "Mark")]), version([task(1, "Cut"), task(2, "Lift", 1)], 1, "1.1")
    wanted = version([task(1, "Mark"), task(3, "Cut"), task(2, "Lift", 3)], 1, "1.3")
    assert merged(empty, version([]), ours, theirs) == wanted


@pytest.mark.parametrize("title", ["Sow", "Weed"])
def test_two_tasks_with_one_id_conflict_whole(empty, title):
    sides = (task(2, "Sow", 1, description="Beans"), task(2, title, 7, description="Peas"))
    texts = (board(task(1, "Dig"), side) for side in sides)
    diverged(empty, "task-master", PATH, board(task(1, "Dig")), *texts, config='on-collision = "conflict"\n')
    empty.git("merge", "feature", status=1)
    empty.mow("resolve", status=1)
    for choice, side in zip((r"\1", r"\2"), sides, strict=True):
        text = re.sub(r"(?ms)^<{7} .*?\n(.*?)^={7}\n(.*?)^>{7} .*?\n", choice, empty.read(PATH), count=1)
        assert text == board(task(1, "Dig"), side)


def test_check_reports_an_id_that_stands_twice(empty):
    text = board(task(1, "Dig"), task("1", "Sow"), shed=[task(1, "Paint")])
    empty.commit({".mow-merge.toml": 'profiles = ["task-master"]\n', PATH: text})
    [finding] = empty.mow_json("check", status=1)["findings"]
    assert finding["message"] == "task 1 of master stands 2 times"


def test_a_removal_stands_against_ids_that_only_became_strings(empty):
    base, theirs = (board(task(one(1), "Dig"), task(one(2), "Sow", one(1))) for one in (int, str))
    assert merged(empty, base, board(task(1, "Dig")), theirs) == board(task("1", "Dig"))


def test_a_stacked_task_follows_its_copy_although_that_was_edited(empty):
    dig, weed = task(1, "Dig"), task(2, "Weed")
    diverged(
        empty,
        "task-master",
        PATH,
        board(dig),
        board(dig, weed),
        board(dig, task(2, "Sow", description="Peas")),
    )
    for description in ("Peas", "Peas and beans"):
        empty.commit({PATH: board(dig, weed, task(3, "Sow", description=description))})
    empty.git("merge", "feature", status=1)
    empty.mow("resolve")
    assert empty.read(PATH) == board(dig, weed, task(3, "Sow", description="Peas and beans"))


@needs_git(2, 38)
def test_a_status_follows_the_task_that_the_other_side_renumbered(empty):
    dig = task(1, "Dig")
    ours, theirs = board(dig, task(2, "Sow", status="done")), board(dig, task(2, "Weed"), task(3, "Sow"))
    land(empty, board(dig, task(2, "Sow")), ours, theirs)
    assert empty.read(PATH) == board(dig, task(2, "Weed"), task(3, "Sow", status="done"))


@needs_git(2, 38)
def test_subtasks_go_along_with_a_task_that_the_target_renumbered(empty):
    def version(id_, *steps, later=()):
        dig = task(1, "Dig", subtasks=[task(1, "Test")])
        return board(dig, task(id_, "Sow", subtasks=[task(1, "Test"), *steps]), *later)

    def with_work(id_):
        return version(id_, task(2, "Cover"), later=[task(6, "Water", f"{id_}.1", f"{id_}.2")])

    land(empty, version(2), version(5), with_work(2))
    assert empty.read(PATH) == with_work(5)


@needs_git(2, 38)
def test_a_dependency_on_a_removed_task_whose_id_was_given_away_stops(empty):
    base = [task(1, "Dig"), task(2, "Sow")]
    done = land(empty, board(*base), board(task(1, "Sow")), board(*base, task(3, "Rest", 1)), status=1)
    assert "removed task 1 of master" in done.stdout
    assert "task 3 would depend on 90000" in done.stdout
    empty.git("rebase", "--abort")
    empty.git("merge", "main")
    assert "removed task 1 of master" in " ".join(empty.mow("check", status=1).stdout.split())


@needs_git(2, 38)
def test_a_conflict_on_a_removed_task_says_where_its_id_went(empty):
    base, edited = (board(task(1, "Dig", details=text), task(2, "Sow")) for text in ("", "Go deep"))
    diverged(empty, "task-master", PATH, base, board(task(1, "Sow")), edited)
    empty.git("merge", "feature", status=1)
    assert "removed task 1 of master" in " ".join(empty.mow("resolve", status=1).stdout.split())


def test_a_new_id_does_not_count_on_from_a_removed_tasks_stand_in(empty):
    base, kept = [task(1, "Dig"), task(2, "Sow")], [task(1, "Sow"), task(2, "Cook"), task(3, "Eat")]
    land(empty, board(*base), board(*kept), board(*base, task(3, "Rest", 2)))
    assert empty.read(PATH) == board(*kept, task(4, "Rest", 1))


@needs_git(2, 38)
def test_a_new_subtask_of_a_removed_task_does_not_keep_the_rest_from_following(empty):
    def parent(id_, title, *children):
        return task(id_, title, subtasks=[task(1, child) for child in children])

    work = board(parent(1, "Dig", "Mark"), parent(2, "Sow", "Rake"), task(3, "Rest", 2, "2.1"))
    land(empty, board(parent(1, "Dig"), parent(2, "Sow")), board(parent(1, "Sow")), work, status=1)
    empty.mow("resolve", "--ours")
    empty.mow("land")
    assert json.loads(empty.read(PATH))["master"]["tasks"] == [
        parent(1, "Sow", "Rake"),
        task(3, "Rest", 1, "1.1"),
    ]


@needs_git(2, 38)
def test_a_disputed_file_is_said_to_have_old_numbers_after_a_rebase_by_hand(empty):
    base = [task(1, "Dig"), task(2, "Sow")]
    work = board(*base, task(3, "Rest", 1), task(4, "Eat", 2))
    diverged(empty, "task-master", PATH, board(*base), board(task(1, "Sow"), task(2, "Cook")), work)
    empty.git("rebase", "main", "feature")
    assert "other numbers may be old" in " ".join(empty.mow("land", status=1).stdout.split())
