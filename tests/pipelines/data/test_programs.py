import io
import sys
import zipfile

import pytest

from misstep.features.edits.syntax_reasons import explain_failure
from misstep.features.program.program import Program
from misstep.pipelines.data.load import stream
from misstep.pipelines.data.options import ReadOptions

SOURCE = "x = 1\r\ny = 2\r\nprint('求和')\r\n"


def code_of(data, encoding=None):
    return next(stream([data], ReadOptions(encoding=encoding))).frame["code"][0]


@pytest.mark.parametrize(
    ("text", "encoding"), [(SOURCE, "utf-8"), (SOURCE, "utf-8-sig"), (f"# coding: gbk\n{SOURCE}", "gbk")]
)
def test_a_file_that_cpython_reads_is_read_alike(save, text, encoding):
    assert code_of(save(text.encode(encoding), "one.py")) == text


@pytest.mark.parametrize(
    ("text", "encoding", "line"), [(SOURCE, "gbk", 3), ("# été\nx = 1", "cp1252", 1), (SOURCE, "utf-16", 1)]
)
def test_an_undeclared_encoding_is_a_syntax_error_unless_it_is_given(save, text, encoding, line):
    path = save(text.encode(encoding), "one.py")
    program = Program(code_of(path))
    finding = explain_failure(program, program.failure)
    assert (program.failure.exception, finding.line, finding.cause) == ("SyntaxError", line, "not-utf-8")
    assert "save the file as UTF-8" in finding.message
    assert code_of(path, encoding) == text


def test_zips_and_standard_input_are_decoded_as_files_are(save, tmp_path, monkeypatch):
    raw = SOURCE.encode("gbk")
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.writestr("one.py", raw)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
    assert code_of(tmp_path / "class.zip") == code_of("-") == code_of(save(raw, "one.py"))
