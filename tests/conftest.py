import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.landing import NOTES, decided
from support.repo import PROGRAM, PROJECT, STATE, Repo, isolated_environment
from support.system import path_with
from support.warm import stand_in_for

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=150, derandomize=True, **_COMMON)
settings.register_profile("long", max_examples=5_000, **_COMMON)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start a new Python for each run of the program")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """The tests often wait, for a lock or for a writer's pause, so a further worker fills those gaps."""
    return os.cpu_count() + 1


@pytest.fixture(autouse=True, scope="session")
def _warm(request):
    if sys.platform != "linux" or request.config.getoption("cold"):
        yield
        return
    with stand_in_for(PROGRAM) as Repo.program:
        yield


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    environment = isolated_environment(tmp_path / "home")
    for name in list(os.environ):
        if not name.startswith(("PYTEST", "COVERAGE")):
            monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def empty(_isolated, git_repo):
    """A repository with no commit."""
    return Repo(Path(git_repo.workspace).resolve())


@pytest.fixture
def plain(empty):
    """A repository with a STATE.md, but without mow-merge."""
    return _add_state(empty)


def _add_state(repo):
    repo.commit({STATE: (PROJECT / "fixtures/state/two-plans-of-one-wave/base.md").read_text()})
    return repo


@pytest.fixture
def repo(empty, tmp_path_factory):
    """The same, with mow-merge. It is built once, and copied for each further test."""
    template = tmp_path_factory.getbasetemp() / "installed"
    if template.exists():
        shutil.copytree(template, empty.path, dirs_exist_ok=True)
        empty.git("update-index", "--refresh")
    else:
        _add_state(empty).mow("install")
        empty.commit(message="Install mow-merge")
        shutil.copytree(empty.path, template)
    return empty


@pytest.fixture
def outside(tmp_path):
    """A folder that is in no repository."""
    (tmp_path / "outside").mkdir()
    return Repo(tmp_path / "outside")


@pytest.fixture
def agent(repo, tmp_path):
    """A worktree with a decision of its own, behind a main that has another."""
    repo.commit({NOTES: "# Notes\n\nThe cache holds a day.\n", "app.py": "one\n"})
    worktree = repo.add_worktree(tmp_path / "agent", "-b", "work")
    worktree.commit(decided("Use queues"))
    repo.commit(decided("Use tokens"))
    return worktree


@pytest.fixture
def configure(agent, tmp_path, wt):
    """Write the user's own Worktrunk config. The project has none."""
    agent.env = {**os.environ, "PATH": path_with(wt.parent)}
    return lambda text: agent.write(tmp_path / "home/.config/worktrunk/config.toml", text)
