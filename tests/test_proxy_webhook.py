"""The harness's own webhook shares the proxy's server, and none of its faults."""

import pytest
import requests
import trustme

from conformance.kube.api import Access
from conformance.proxy.proxy import Proxy


@pytest.fixture
def served(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    proxy = Proxy(Access("", ca), authority, "127.0.0.1")
    with requests.Session() as session:
        session.trust_env, session.verify = False, str(ca)
        yield proxy, session
    proxy.close()


def test_it_answers_at_its_own_path_alone_even_while_the_target_is_cut_off(served):
    proxy, session = served
    url = proxy.serve_webhook(lambda review: {"response": review["request"]})
    proxy.traffic.cut_off = True

    assert session.post(f"{url}?timeout=10s", json={"request": 1}, timeout=5).json() == {"response": 1}
    assert session.post(f"{url}0", json={"request": 1}, timeout=5).status_code == 401
