import pytest

from misstep.features.program.errors import InputError
from misstep.pipelines.support.journal import Journal


def test_the_latest_value_of_each_key_is_read_back(tmp_path):
    journal = Journal(tmp_path / "new" / "journal")
    assert journal.read() == {}
    assert not journal.path.parent.exists()
    journal.add({"a": 1, "b": ["Zoë\n\udce4", None]})
    journal.add({"a": 2})
    assert Journal(journal.path).read() == {"a": 2, "b": ["Zoë\n\udce4", None]}


def test_a_line_cut_at_any_byte_loses_only_itself(tmp_path):
    journal = Journal(tmp_path / "journal")
    journal.add({"first": 1})
    whole_part = journal.path.stat().st_size
    journal.add({"second": [2, {"ä": 3}]})
    written = journal.path.read_bytes()
    for size in range(whole_part, len(written)):
        journal.path.write_bytes(written[:size])
        journal.add({"third": 3})
        assert journal.read() == {"first": 1, "third": 3}


def test_lines_that_hold_no_entries_are_passed_over(tmp_path):
    (tmp_path / "journal").write_bytes(b'["a", 1]\n\xe4\x00\n7\n{"b": 2}')
    assert Journal(tmp_path / "journal").read() == {"b": 2}


def test_a_journal_that_cannot_be_used_is_named(tmp_path):
    with pytest.raises(InputError, match="Cannot read"):
        Journal(tmp_path).read()
    with pytest.raises(InputError, match="Cannot write"):
        Journal(tmp_path).add({"a": 1})
