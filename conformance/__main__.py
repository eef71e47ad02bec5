"""`python -m conformance`"""

import os
import sys

# `-m` puts the working folder first, and the workers inherit this list. Only a checkout of the suite may stay.
# pathlib is not imported yet, and would itself import `fnmatch` from that folder.
if not sys.flags.safe_path and sys.path[0] != os.path.dirname(os.path.dirname(__file__)):  # noqa: PTH120
    del sys.path[0]

from conformance.cli import main

raise SystemExit(main())
