"""What happens to a test that this machine cannot run."""

import os

import pytest


def unavailable(reason):
    """CI must run everything. Elsewhere, what the system cannot run is skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs a Unix shell or Unix files.")
