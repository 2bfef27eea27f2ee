import csv
import io

import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from misstep.pipelines.data.load import load, load_with_rows
from misstep.pipelines.data.writing import MARK, CsvWriter, write_csv

CELLS = st.text("'=+-@\t\r\n \",;a1＝\0\ufeff", max_size=5)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.just("x"), CELLS, CELLS), min_size=1, max_size=4))
def test_no_cell_is_a_formula_and_every_cell_reads_back(tmp_path, rows):
    table = pd.DataFrame(rows, columns=["id", "code", "=note"], dtype=object)
    write_csv(path := tmp_path / "out.csv", table)
    with path.open(encoding="utf-8", newline="") as written:
        for cell in (cell for row in csv.reader(written) for cell in row):
            assert not cell.startswith(("\t", "\r"))
            assert not cell.lstrip().startswith(tuple("=+-@＝")) or cell[1:].isdigit()
    dataset, own = load_with_rows(path)
    assert own.to_dict("list") == table.to_dict("list")
    assert dataset.frame["code"].tolist() == table["code"].tolist()


def test_an_apostrophe_in_anyone_elses_row_is_the_programs_own(save):
    for rows in ([["code"], ["'=' + x"]], [["code", MARK], ["'=' + x", ""]]):
        assert load(save(rows), labelled=False).frame["code"][0] == "'=' + x"


def test_a_harmless_table_is_written_as_it_is(tmp_path):
    write_csv(tmp_path / "out.csv", pd.DataFrame({"id": ["007"], "change": [-0.5], "line": [None]}))
    assert (tmp_path / "out.csv").read_bytes() == b"id,change,line\r\n007,-0.5,\r\n"


def test_control_characters_are_spelt_out_on_a_terminal():
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    CsvWriter(sink := Terminal(), ["reason"]).write(["\x1b[2J"])
    assert sink.getvalue() == f"reason,{MARK}\r\n\\x1b[2J,\r\n"
