"""PyMETA's download and side files, with made-up rows on a stand-in server."""

import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from misstep.features.program.errors import InputError
from misstep.pipelines.data import pymeta
from misstep.pipelines.data.load import load

HEADER = "Unnamed: 0,attemptstepid,userId,questionId,name,studentAnswer,all_errortype2,error_category\n"
SETS = "metadata/multi_error_subset_97_ids.csv"
FILES = {
    "train.csv": HEADER + "0,11,5,1,Loops,a,No error,no_error\n1,12,5,2,Loops,b,TypeError,error\n",
    "dev.csv": HEADER + "0,13,6,3,Loops,c,LogicError,error\n",
    "test.csv": HEADER + "0,14,6,4,Loops,d,No error,no_error\n1,15,6,4,Loops,e,SyntaxWarning,error\n",
    "metadata/question_groups.csv": "questionId,problem_group\n1,7\n2,8\n3,9\n4,7\n",
    SETS: 'attemptstepid,one,all\n12,TypeError,"TypeError (#4), LogicError (#1)"\n',
}


@pytest.fixture
def small_releases(monkeypatch):
    classes = {"No Error": 2, "Type Error": 1, "Logic Error": 1, "Other Errors": 1}
    for name, splits in {"pymeta": {"train": 2, "dev": 1, "test": 2}, "pymeta-v1": {"train": 3}}.items():
        monkeypatch.setitem(
            pymeta.RELEASES, name, replace(pymeta.RELEASES[name], split_rows=splits, class_rows=classes)
        )


@pytest.fixture
def hub(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.paths.append(self.path)
            body = FILES[self.path.split("/", 6)[6]].encode()
            self.send_response(server.status)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.paths, server.status = [], 200
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    endpoint = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setenv("MISSTEP_CACHE", str(tmp_path / "cache"))
    yield server
    server.shutdown()
    server.server_close()


def test_the_pinned_revision_is_downloaded_once(hub, small_releases):
    dataset = load("pymeta")
    assert (dataset.name, dataset.release) == ("pymeta", "v2.0")
    assert dataset.frame["split"].tolist() == ["train", "train", "dev", "test", "test"]
    assert dataset.frame["group"].tolist() == ["7", "8", "9", "7", "7"]
    assert dataset.frame["errors"].tolist() == ["", "Type Error|Logic Error", "", "", ""]
    pinned = "/datasets/CircleCat/pymeta/resolve/db66bd04916cdbefee9ad66774b4598e5f2a3ba0/"
    assert set(hub.paths) == {pinned + name for name in FILES}
    hub.paths.clear()
    assert load("pymeta").frame.equals(dataset.frame)
    assert hub.paths == []


@pytest.fixture
def small_v1(monkeypatch, small_releases):
    small = pymeta.RELEASES["pymeta"]
    monkeypatch.setitem(pymeta.RELEASES, "pymeta", replace(small, split_rows={"train": 9}))
    monkeypatch.setitem(
        pymeta.RELEASES, "pymeta-v1", replace(pymeta.RELEASES["pymeta-v1"], split_rows=small.split_rows)
    )


def test_the_older_release_takes_its_error_sets_from_the_newer(hub, small_v1):
    dataset = load("pymeta-v1")
    assert (dataset.release, dataset.column("errors")[1]) == ("v1.0", "Type Error|Logic Error")
    assert hub.paths[-1].endswith(f"{pymeta.RELEASES['pymeta'].revision}/{SETS}")


def test_tables_that_were_fetched_earlier_serve_offline_and_say_what_is_missing(hub, small_v1, tmp_path):
    load("pymeta-v1")
    (tmp_path / "cache/pymeta-v1" / SETS).unlink()
    hub.status = 503
    (note,) = load("pymeta-v1").notes
    assert "97 programs is missing" in note and SETS in note


@pytest.mark.parametrize(
    ("columns", "errors", "note"),
    [
        ("true_label,sets\n12,TypeError,TypeError|LogicError", "Type Error|Logic Error", "the column 'sets'"),
        ("a,b\n12,TypeError|LogicError,LogicError|TypeError", "Type Error|Logic Error", "the column 'a'"),
        ("a,b\n12,TypeError|LogicError,TypeError|NameError", "", "ambiguous: its columns 'a', 'b'"),
        ("a,errors\n12,TypeError|LogicError,TypeError|NameError", "Type Error|Name Error", "the column 'errors'"),
        ("true_label\n12,TypeError", "", "97 programs is missing"),
        ("a\n12,TypeError|LogicError\n99,NameError", "Type Error|Logic Error", "1 of the 2 rows"),
    ],
)
def test_the_column_of_sets_is_named_and_never_guessed_among_several(save, tmp_path, columns, errors, note):
    for name, text in (FILES | {SETS: f"attemptstepid,{columns}\n"}).items():
        save(text, name)
    dataset = load(tmp_path)
    assert dataset.column("errors")[1] == errors and note in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("header", "names", "lessons"),
    [
        ("userId,name,exceptedAnswer", ["Loops", "Loops"], ["Loops", "Loops"]),
        ("userId,name,exceptedAnswer", ["Ada", "Bo"], ["", ""]),
        ("userId,name,reference", ["Ada", "Ada"], ["", ""]),
        ("userId,lesson,reference", ["Loops", "Loops"], ["Loops", "Loops"]),
    ],
)
def test_a_name_is_a_lessons_only_where_it_cannot_be_a_students(save, header, names, lessons):
    rows = "".join(f"{student},{name},x,y,No error\n" for student, name in enumerate(names))
    assert load(save(f"{header},code,label\n{rows}", "course.csv")).column("lesson") == lessons


def test_a_download_must_have_the_published_counts(hub):
    with pytest.raises(InputError, match="has 2 train rows, not 39,402"):
        load("pymeta-v1")
    assert hub.paths[0] == "/datasets/CircleCat/pymeta/resolve/v1.0/train.csv"


def test_without_the_hub_one_try_is_followed_by_what_to_fetch(hub):
    hub.status = 503
    with pytest.raises(InputError, match=r"fetch train.csv, dev.csv, test.csv, .*CircleCat/pymeta.*folder as DATA"):
        load("pymeta")
    assert len(hub.paths) == 1


def test_the_published_counts_agree_with_each_other():
    for release in pymeta.RELEASES.values():
        assert sum(release.split_rows.values()) == sum(release.class_rows.values()) == 48_646


def test_a_folder_is_a_release_only_with_its_classes(save, tmp_path, small_releases):
    for name, text in FILES.items():
        save(text, name)
    assert load(tmp_path).release == "v2.0"
    save(FILES["dev.csv"].replace("LogicError", "NameError"), "dev.csv")
    assert load(tmp_path).release is None


def test_error_sets_by_position_count_rows_that_are_left_out(save, tmp_path):
    save(FILES["train.csv"], "train.csv")
    save(FILES["test.csv"].replace("No error,no_error", ","), "test.csv")
    save('Sample_Index,True Label\n1,"Other Errors (#13), NameError (#3)"\n', "annotation/multi_error_subset_97.csv")
    frame = load(tmp_path).frame
    assert dict(zip(frame["id"], frame["errors"], strict=True)) == {"11": "", "12": "", "15": "Other Errors|Name Error"}
