"""Finds the browser that the page's tests drive. Run as a script, it installs one where it can."""

import os
import shutil
import subprocess
import sys

SETTING = "FACTMEND_TEST_BROWSER"
NO_BROWSER = (
    "The page's tests need Chromium or Chrome, and found neither. "
    f"Install one (on Debian: apt-get install chromium), or put its path in {SETTING}."
)

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_INSTALL = (("update",), ("install", "--yes", "--no-install-recommends", "chromium"))


def find() -> str | None:
    names = (chosen,) if (chosen := os.environ.get(SETTING)) else _NAMES
    return next(filter(None, map(shutil.which, names)), None)


def main() -> None:
    """Having none is no failure here: the tests decide whether to skip or to fail."""
    if not find() and _may_install():
        print("Installing Debian's chromium, for the page's tests.", flush=True)
        for step in _INSTALL:
            # An update that failed on one source may still have left lists that will do.
            subprocess.run(
                ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", *step],
                env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
                stdout=subprocess.DEVNULL,
                check=False,
            )
    if not find():
        print(NO_BROWSER, file=sys.stderr)


def _may_install() -> bool:
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return is_root and bool(shutil.which("apt-get")) and not os.environ.get(SETTING)


if __name__ == "__main__":
    main()
