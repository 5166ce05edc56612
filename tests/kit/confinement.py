import os

import pytest

from timon_core.host.confinement import obstacle


def need_bubblewrap():
    if lack := obstacle():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(lack)
