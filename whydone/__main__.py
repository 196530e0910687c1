import sys

if sys.flags.no_site:  # the launcher runs hooks with -S if all packages are installed beside this one
    import os

    sys.path.append(os.path.dirname(os.path.dirname(__file__)))

from whydone.cli import start

sys.exit(start())
