import sys

from blendcheck.cli import main

sys.exit(main())
