"""Mowism's profile lies over GSD's. Its merges are among the fixtures."""

from mow_merge.config import Policy
from mow_merge.core.policy.project_policy import policy_for
from mow_merge.profiles import profiles_with
from support.repo import STATE


def test_it_keeps_every_recount_that_gsd_has_for_the_state_file():
    layers = [layer for layer in profiles_with(()).layers if layer.pattern == "STATE.md"]
    wanted = {recount for layer in layers for recount in layer.settings.get("recount", ())}
    assert wanted <= set(policy_for(Policy(), STATE).recount)
