"""A target's metrics are scraped, and what that does to it is its own."""

import pytest

from conformance.model.errors import UsageError
from conformance.targets.spec.loading import load_target

EXPORTER = """\
import os, sys
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import count

class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_, scrapes=count()):
        if next(scrapes) == 20:
            print("fatal error: concurrent map iteration and map write", flush=True)
            os._exit(2)

HTTPServer((sys.argv[1], int(sys.argv[2])), Handler).serve_forever()
"""
TARGET = """\
schema_version: 1
name: exported
extends: [stock]
components:
  - name: exporter
    command: ["${python}", "${here}/exporter.py", "${host}", "${port.metrics}"]
    ready: ${host}:${port.metrics}
    metrics: URL
"""


def target(folder, url):
    (folder / "exporter.py").write_text(EXPORTER)
    (folder / "target.yaml").write_text(TARGET.replace("URL", url))
    return folder / "target.yaml"


def test_metrics_that_are_no_url_are_refused(tmp_path):
    with pytest.raises(UsageError, match=r"target.yaml: components\[\d\].metrics: 'localhost' must start with http"):
        load_target(str(target(tmp_path, "localhost")), {})


@pytest.mark.cluster
@pytest.mark.parametrize(
    ("port", "verdict", "said"),
    [("metrics", "fail", "exporter exited with status 2"), ("unused", "error", "metrics: no answer from http://")],
)
def test_a_crash_under_scrapes_is_a_fail_and_a_wrong_url_an_error(conformance, tmp_path, port, verdict, said):
    file = target(tmp_path, f"http://${{host}}:${{port.{port}}}/")

    outcome = conformance("run", f"--target={file}", "--case=sweep/meddling", "--timeout-scale=0.4")

    assert outcome.verdicts == {("sweep", "meddling", "vgpu"): verdict}, outcome
    assert said in outcome.report["results"][0]["message"]
