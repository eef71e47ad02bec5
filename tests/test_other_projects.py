"""An installed suite costs another project's tests nothing."""

import subprocess
import sys

THEIRS = """
import sys

def test_theirs(pytestconfig):
    assert not [name for name in sys.modules if name.partition(".")[0] == "conformance"]
    assert pytestconfig.getoption("--target", None) is None
"""


def test_none_of_our_code_loads_in_another_projects_pytest(tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\n")
    (tmp_path / "test_theirs.py").write_text(THEIRS)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert "1 passed" in done.stdout
