import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from peg_sdk.skill.punctuality import punctual

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's scheduler")


@pytest.fixture
def policies(monkeypatch):
    """Those that are asked for, with nothing granted that the tests' user may not have."""
    asked = []
    monkeypatch.setattr(os, "sched_getscheduler", lambda _: os.SCHED_OTHER)
    monkeypatch.setattr(os, "sched_setscheduler", lambda _, policy, __: asked.append(policy))
    return asked


def test_the_priority_is_raised_for_this_thread_alone_and_given_back(policies):
    with pytest.raises(KeyError), punctual():
        raise KeyError
    assert policies == [it | os.SCHED_RESET_ON_FORK for it in (os.SCHED_FIFO, os.SCHED_OTHER)]


def test_a_policy_that_the_host_program_chose_stays(policies, monkeypatch):
    monkeypatch.setattr(os, "sched_getscheduler", lambda _: os.SCHED_RR)
    with punctual():
        assert not policies


def test_a_user_who_may_not_have_it_runs_without(policies, monkeypatch):
    def refuse(_, policy, __):
        policies.append(policy)
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", refuse)
    with punctual():
        pass
    assert len(policies) == 1


def test_a_thread_that_starts_meanwhile_is_ordinary():
    usual = os.sched_getscheduler(0) & ~os.SCHED_RESET_ON_FORK
    with punctual(), ThreadPoolExecutor(1) as pool:
        assert pool.submit(os.sched_getscheduler, 0).result() == usual
