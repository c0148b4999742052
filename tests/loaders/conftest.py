import pytest

from factmend.errors import InputError
from factmend.loaders import read


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, untranslated, and give its path."""

    def save(content, name="facts.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def load(save):
    """Everything that a file with this content gives."""

    def load(content, name="facts.csv", edits=False, **options):
        return list(read(save(content, name), edits=edits, options=options))

    return load


@pytest.fixture
def facts(load):
    """The facts or edits of a file with this content, without their file and line."""

    def facts(content, name="facts.csv", edits=False, **options):
        return [row[:-2] for row in load(content, name, edits, **options) if hasattr(row, "op")]

    return facts


@pytest.fixture
def refusal(load):
    """The error that a file with this content gives, which must name the file in one line."""

    def refusal(content, name="facts.csv", edits=False, **options):
        with pytest.raises(InputError) as caught:
            load(content, name, edits, **options)
        assert caught.value.file.endswith(name)
        assert "\n" not in str(caught.value)
        return caught.value

    return refusal
