from contextlib import closing

import pytest

from factmend.loaders.rdf.labels import Label, LabelSorter


@pytest.mark.parametrize("held", [1, 3, 100])
def test_labels_are_grouped_best_first_however_many_went_to_disk(held):
    groups = [
        [Label(node, False, rank, 0, "", f"é\n{rank}", 9 - rank) for rank in range(4)]
        for node in "ab"
    ]
    with closing(LabelSorter(held)) as sorter:
        for pair in reversed(list(zip(*groups, strict=True))):
            for label in pair:
                sorter.add(label)
        assert list(sorter.by_node()) == groups
