import pytest


@pytest.fixture
def passages(load):
    """The passages of a file with this content."""

    def passages(content, name="Tide.txt", **options):
        return [row.passage for row in load(content, name, **options) if hasattr(row, "passage")]

    return passages


@pytest.fixture
def said(passages):
    """Their sentences, in one list."""

    def said(content, name="Tide.txt", **options):
        return [text for found in passages(content, name, **options) for text in found.sentences]

    return said
