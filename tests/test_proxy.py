"""The proxy's failures against the real API server's, and a case's own `assert`."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.cluster


def test_each_injected_failure_has_the_real_form_and_a_failed_assert_is_a_fail(conformance):
    cases = Path(__file__).with_name("proxy_cases.py")

    outcome = conformance("run", "--target=stock", f"--cases={cases}", "--case=proxy", "--case=asserting")

    assert outcome.verdicts == {("proxy", "default", "vgpu"): "pass", ("asserting", "default", "vgpu"): "fail"}, outcome
    assert "it got another card" in outcome.stdout
