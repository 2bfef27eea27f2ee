"""Where samples come from. The API is a stand-in on the loopback interface, written from its documentation."""

import gzip
import json
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from misstep.features.program.errors import InputError
from misstep.features.program.program import Program
from misstep.pipelines.corpus.defects.repositories import cut, from_repositories, licence_of
from misstep.pipelines.corpus.defects.stackexchange import StackExchange
from misstep.pipelines.corpus.defects.stackoverflow import from_file, from_questions


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.asked.append(query)
        size, page = int(query["pagesize"]), int(query["page"])
        dates = range(min(self.server.newest, int(query.get("todate", 10**9))), 0, -1)
        items = [{"question_id": date, "creation_date": date} for date in dates[(page - 1) * size : page * size]]
        reply = {"items": items, "has_more": page * size < len(dates), "quota_remaining": 200}
        twist = self.server.twists.get(len(self.server.asked), {})
        if page > 25 or size > 100:
            twist = {"error_id": 403, "error_name": "access_denied"}
        refused = "error_name" in twist
        body = twist.get("raw") or gzip.compress(json.dumps(twist if refused else reply | twist).encode())
        self.send_response(400 if refused else 200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def api(tmp_path, monkeypatch):
    """`twists` changes the reply to the n-th request."""
    monkeypatch.setenv("MISSTEP_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.twists, server.slept, server.newest = [], {}, [], 3_000
        server.client = lambda key=None: StackExchange(
            f"http://127.0.0.1:{server.server_port}", key, server.slept.append
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def ids(questions):
    return [question["question_id"] for question in questions]


def test_pages_go_past_the_limit_of_one_query_by_date(api):
    assert ids(api.client().questions(5_000)) == list(range(3_000, 0, -1))
    assert api.asked[0].items() >= {"site": "stackoverflow", "tagged": "python", "filter": "withbody"}.items()
    assert api.slept == []


def test_backoff_is_waited_even_by_the_next_run(api):
    api.twists = {1: {"backoff": 1_000}, 2: {"backoff": 5_000}}
    api.client().questions(200)
    api.client().questions(250)
    assert api.slept == pytest.approx([1_000, 5_000], abs=100)


def test_a_spent_quota_stops_the_run_and_the_next_goes_on(api, tmp_path):
    api.twists = {2: {"quota_remaining": 0}}
    with pytest.raises(InputError, match=r"after 200 questions .*quota"):
        api.client().questions(350)
    assert len(api.asked) == 2
    with next(tmp_path.rglob("*.jsonl")).open("ab") as journal:
        journal.write(b'\n{"items": [{"question_')
    api.newest += 50  # asked overnight; they must not shift the pages
    assert ids(api.client().questions(350)) == list(range(3_000, 2_650, -1))
    assert ids(api.client().questions(350)) == list(range(3_000, 2_650, -1))
    assert len(api.asked) == 4


def test_a_refusal_is_named_without_the_key(api):
    api.twists = {1: {"error_id": 502, "error_name": "throttle_violation", "error_message": "too many requests"}}
    with pytest.raises(InputError, match="throttle_violation: too many requests") as refusal:
        api.client("made-up-key").questions(10)
    assert [query["key"] for query in api.asked] == ["made-up-key"]
    assert "made-up-key" not in str(refusal.value)


def test_passing_faults_are_tried_again_a_few_times(api):
    api.twists = {1: {"raw": b"<html>"}, 2: {"error_id": 503, "error_name": "temporarily_unavailable"}}
    assert len(api.client().questions(100)) == 100
    api.twists = dict.fromkeys(range(100), {"raw": b"<html>"})  # noqa: RUF024
    with pytest.raises(InputError, match="not the API's JSON"):
        api.client().questions(200)


def test_code_is_taken_from_html_with_its_credit():
    body = (
        "<p>Is <code>a</code> small?</p><pre><code>if a &lt; 1 &amp; b:\n    print(&quot;&amp;lt;&quot;)\n</code></pre>"
        '<pre class="lang-sql prettyprint-override"><code>SELECT 1</code></pre>'
        '<pre class="lang-py"><code>x</code></pre>'
    )
    question = {"question_id": 7, "body": body, "link": "here", "content_license": "CC BY-SA 4.0"}
    first, second = from_questions([question | {"owner": {"display_name": "O&#39;Neil"}}])
    assert (first.code, second.code) == ('if a < 1 & b:\n    print("&lt;")\n', "x")
    assert (first.author, first.licence, first.link, first.group) == ("O'Neil", "CC BY-SA 4.0", "here", second.group)


def test_a_table_of_snippets_needs_its_questions(tmp_path):
    path = tmp_path / "snippets.jsonl"
    path.write_text('{"question_id": 7, "url": "here", "code": "x = 1"}\n', encoding="utf-8-sig")
    assert [(one.code, one.group, one.link) for one in from_file(path)] == [("x = 1", "question 7", "here")]
    path.write_text('{"code": "x = 1"}\n', encoding="utf-8")
    with pytest.raises(InputError, match="no question_id column"):
        list(from_file(path))
    path.write_text('{"question_id": 7, "code": "x = 1"}\n{"code": "y = 1"}\n', encoding="utf-8")
    with pytest.raises(InputError, match=r"Row 2 of .* has no question_id"):
        list(from_file(path))


def test_pieces_keep_only_the_imports_that_they_need():
    padding = "    a = 1\n" * 30
    source = (
        '"""About."""\nimport os, re as regex\nfrom json import dumps, loads\nLIMIT = regex.I\n\n'
        f"@dumps\ndef f(x):\n    return x.os\n\nclass Big:\n{padding}    def g(self):\n        return os.sep\n"
    )
    assert list(cut(Program(source))) == [
        (4, "import re as regex\n\nLIMIT = regex.I\n"),
        (6, "from json import dumps\n\n@dumps\ndef f(x):\n    return x.os\n"),
        (41, "import os\n\ndef g(self):\n    return os.sep\n"),
    ]


def test_python_2_files_are_cut_as_written_and_broken_files_stay_whole():
    assert [code for _, code in cut(Program("def f():\n    print 1\ndef g():\n    pass\n"))] == [
        "def f():\n    print 1\n",
        "def g():\n    pass\n",
    ]
    assert list(cut(Program("def f(:\n"))) == [(1, "def f(:\n")]


def test_a_walk_reads_each_file_in_its_encoding_and_counts_the_rest(tmp_path):
    (tmp_path / "old.py").write_bytes("# coding: latin-1\r\nx = 'é'\r\n".encode("latin-1"))
    (tmp_path / "junk.py").write_bytes(b"\xff\xfe\x00")
    (tmp_path / "scrambled.py").write_bytes(b"# coding: rot13\nk = 1\n")
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "theirs.py").write_text("y = 1", encoding="utf-8")
    unread = Counter()
    [sample] = from_repositories([tmp_path], unread)
    assert (sample.code, sample.link, unread.total()) == ("x = 'é'\n", f"{tmp_path.name}/old.py#L2", 2)


@pytest.mark.parametrize(
    ("files", "licence"),
    [
        ({"pkg/pyproject.toml": '[project]\nlicense = "MIT"'}, "MIT"),
        ({"pkg/LICENSE.txt": "\n  Apache License\n  Version 2.0"}, "Apache License"),
        ({"p-1.dist-info/METADATA": "Name: p\nLicense-Expression: ISC", "p-1.dist-info/RECORD": "pkg/a.py,,"}, "ISC"),
        ({"p-1.dist-info/METADATA": "Name: p\nLicense: ISC", "p-1.dist-info/RECORD": "other/a.py,,"}, "unknown"),
    ],
)
def test_the_licence_is_found(tmp_path, files, licence):
    for name, text in {"pkg/a.py": "", **files}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert licence_of(tmp_path / "pkg") == licence
