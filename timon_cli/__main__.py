import sys

from timon_cli.main import main

sys.exit(main())
