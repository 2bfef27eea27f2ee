"""Large inputs: on spawned workers, on Dask, and when the run is cut short."""

import os
import signal
import subprocess
import time

import pandas as pd
import psutil
import pytest
from command import COMMAND
from small_course import course

from misstep.pipelines import Exercise, Submission, diagnose
from misstep.pipelines.support import workers

pytestmark = pytest.mark.xdist_group("workers")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def distinct(copies):
    table = course()
    return pd.concat(table.assign(studentAnswer=f"k = {k}\n" + table["studentAnswer"]) for k in range(copies))


@pytest.fixture
def folder(dry_run_model, tmp_path):
    dry_run_model.save(tmp_path / "model.joblib")
    distinct(40).drop(columns="attemptstepid").to_csv(tmp_path / "many.csv", index=False)
    (tmp_path / "out.jsonl").write_text("earlier results")
    return tmp_path


PREDICT = ["predict", "many.csv", "--model", "model.joblib", "--out", "out.jsonl"]


def assert_nothing_changed(folder):
    assert (folder / "out.jsonl").read_text() == "earlier results"
    assert sorted(path.name for path in folder.iterdir()) == ["many.csv", "model.joblib", "out.jsonl"]


def test_spawned_workers_and_dask_give_what_one_process_gives(dry_run_model, monkeypatch):
    from distributed import LocalCluster

    table = distinct(1)
    alone = diagnose(dry_run_model, table)
    monkeypatch.setattr(workers, "_FEWEST_ROWS_FOR_WORKERS", 0)
    monkeypatch.setattr(workers, "CHUNK_ROWS", 70)
    assert diagnose(dry_run_model, table) == alone
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with workers.using(cluster.scheduler_address):
            assert diagnose(dry_run_model, table) == alone
        assert cluster.scheduler.n_tasks > 0


def test_a_chunk_ends_with_an_exercise_unless_that_alone_is_too_long(monkeypatch):
    monkeypatch.setattr(workers, "CHUNK_ROWS", 5)
    rows = [Submission("x", Exercise(statement)) for statement in "aabbcccddddddde"]
    assert list(workers.map_chunks(len, rows, lambda _: None)) == [4, 3, 5, 3]


def has_started_monty(process):
    try:
        return "loky" in " ".join(process.cmdline()) and bool(process.children())
    except psutil.Error:  # it has just ended
        return False


@posix_only
@pytest.mark.skipif(psutil.cpu_count() < 2, reason="one core starts no workers")
@pytest.mark.parametrize("mishap", ["ctrl-c", "killed worker", "killed command"])
def test_a_run_cut_short_leaves_earlier_output_and_no_process(folder, mishap):
    def like_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell ignores it for jobs in the background

    run = psutil.Popen([COMMAND, *PREDICT], cwd=folder, stderr=subprocess.PIPE, text=True, preexec_fn=like_a_terminal)
    while not (busy := [worker for worker in run.children() if has_started_monty(worker)]):
        assert run.poll() is None
        time.sleep(0.05)
    started = run.children(recursive=True)
    if mishap == "ctrl-c":
        os.killpg(run.pid, signal.SIGINT)
    else:
        (busy[0] if mishap == "killed worker" else run).kill()
    complaint = run.communicate(timeout=60)[1]
    assert run.returncode != 0
    alive = psutil.wait_procs(started, timeout=5)[1]
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    if mishap == "killed command":
        assert (folder / "out.jsonl").read_text() == "earlier results"
    else:
        assert_nothing_changed(folder)
        assert "Traceback" not in complaint


@posix_only
def test_a_full_disk_is_named_and_leaves_earlier_output(folder):
    course().to_csv(folder / "many.csv", index=False)
    limited = ["sh", "-c", 'ulimit -f 20 && exec "$@"', "sh", COMMAND, *PREDICT]
    done = subprocess.run(limited, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Cannot write out.jsonl" in done.stderr
    assert_nothing_changed(folder)
