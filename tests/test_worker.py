"""A trial that breaks the harness leaves nothing for the next one."""

from unittest.mock import Mock

import pytest
from test_redaction import plan_of

from conformance.catalogue.finding import catalogue, named
from conformance.model.errors import HarnessError
from conformance.running import backends
from conformance.running.worker import Worker


@pytest.mark.parametrize("trouble", [AttributeError("ours"), HarnessError("ours")])
def test_a_cluster_is_not_used_again_after_a_trial_that_was_not_cleaned_up(suite, monkeypatch, tmp_path, trouble):
    monkeypatch.setattr(backends.Local, "settle_in", lambda *_: tmp_path)
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setattr(Worker, "_run_trial", Mock(side_effect=trouble))
    worker = Worker(plan := plan_of())
    worker._worker_cluster = used = Mock(home=tmp_path / "c1")

    result = worker.run(plan.trials[0], named(catalogue(), plan.trials[0].case)[0], print)

    assert (result.verdict, "ours" in result.message) == ("error", True)
    used.close.assert_called_once()
    assert worker._worker_cluster is None
