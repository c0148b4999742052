import os

import pytest

from scripts import browser

APT_GET = """#!/bin/sh
case "$*" in *install*chromium) /bin/cp "$0" "$PATH/chromium";; esac
"""


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """A machine whose only program is a stand-in for apt-get."""
    (tmp_path / "apt-get").write_text(APT_GET)
    (tmp_path / "apt-get").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(browser.SETTING, raising=False)
    monkeypatch.setattr(browser, "_NAMES", ("chromium",))
    return tmp_path


def test_root_gets_chromium_installed(programs, monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    browser.main()
    assert browser.find() == str(programs / "chromium")
    assert capsys.readouterr().err == ""


def test_anyone_else_is_told_how(monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    browser.main()
    assert browser.find() is None
    assert "apt-get install chromium" in capsys.readouterr().err
