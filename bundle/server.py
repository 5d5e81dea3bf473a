"""What Claude Desktop starts."""

import os
import sys

from researchpack.cli import main

# A host may leave the placeholder of a setting that the user did not fill in.
for name, value in list(os.environ.items()):
    if value.startswith("${user_config."):
        del os.environ[name]

sys.exit(main(["serve", "--stdio"]))
