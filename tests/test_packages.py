"""What the wheel and the sdist hold."""

import subprocess
import sys
import tarfile
import zipfile
from email import message_from_bytes
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]


def files_in(*folders):
    """Those that git tracks, or would once they are added."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *folders]
    names = subprocess.check_output(command, cwd=CHECKOUT, text=True).split("\0")
    return {name for name in names if (CHECKOUT / name).is_file()}


def build(target, source, folder):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    """The folder that it unpacks to."""
    if not (CHECKOUT / ".git").exists():
        pytest.skip("Only git can say which files belong.")
    folder = tmp_path_factory.mktemp("unpacked")
    with tarfile.open(build("sdist", CHECKOUT, tmp_path_factory.mktemp("sdist"))) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    (root,) = folder.iterdir()
    return root


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    """Built from the sdist, as an installer would."""
    with zipfile.ZipFile(build("wheel", sdist, tmp_path_factory.mktemp("wheel"))) as archive:
        yield archive


def test_the_sdist_holds_the_package_and_its_docs_and_no_more(sdist):
    held = {path.relative_to(sdist).as_posix() for path in sdist.rglob("*") if path.is_file()}
    beside = {".gitignore", "LICENSE", "PKG-INFO", "README.md", "pyproject.toml"}
    assert held == files_in("factmend", "docs") | beside


def test_the_wheel_holds_every_file_of_the_package(wheel):
    held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == files_in("factmend")
    assert held >= {
        "factmend/py.typed",
        "factmend/cli/demo_world/world.csv",
        "factmend/engine/encoder/planner.safetensors",
        "factmend/engine/prompts/steps.txt",
        "factmend/server/page/static/main.js",
    }


def test_the_wheel_names_its_licence_command_and_extras(wheel):
    info = {
        name.partition(".dist-info/")[2]: wheel.read(name)
        for name in wheel.namelist()
        if ".dist-info/" in name
    }
    metadata = message_from_bytes(info["METADATA"])
    assert metadata["License-Expression"] == "MIT"
    assert info["licenses/LICENSE"].startswith(b"MIT License")
    assert b"factmend = factmend.cli:main" in info["entry_points.txt"]
    assert {"gpu", "vllm"} <= {*metadata.get_all("Provides-Extra")}
