"""A set of files appears whole or not at all, wherever its writing is stopped."""

import itertools
import os
import stat
from pathlib import Path

import pytest

from misstep.features.program.errors import InputError
from misstep.pipelines.support.files import replacing_in, write_text
from misstep.pipelines.support.own_outputs import check_folder_of_pages

NEW = {"a": "new", "b": "new", "c": "new"}
EARLIER = {"a": "old", "c": "old", "notes": "the user's own"}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX permissions")


def write_set(*folders):
    with replacing_in(*folders) as scratches:
        for scratch, name in itertools.product(scratches, NEW):
            write_text(scratch / name, NEW[name])


def prepared(folder, files):
    folder.parent.mkdir(exist_ok=True)
    if files is not None:
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
    return folder


def visible(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*")}


def stop_at_rename(patch, number, stop):
    """Calls `stop` in place of the rename of this number."""
    renames, replace = itertools.count(), Path.replace
    patch.setattr(Path, "replace", lambda path, to: stop() if next(renames) == number else replace(path, to))


def killed_at_rename(number, folder):
    """Whether there were that many renames. `os._exit`, like a kill, lets nothing be cleared up."""
    if not (child := os.fork()):
        try:
            stop_at_rename(pytest.MonkeyPatch(), number, lambda: os._exit(1))
            write_set(folder)
        finally:
            os._exit(0)
    return os.waitpid(child, 0)[1] != 0


@pytest.mark.parametrize("before", [None, {}, EARLIER])
@pytest.mark.parametrize("error", [KeyboardInterrupt(), PermissionError(13, "Open in another program")])
def test_two_folders_change_together_or_not_at_all(tmp_path, before, error):
    def stop():
        raise error

    for number in itertools.count():
        folders = [prepared(tmp_path / str(number) / name, before) for name in ("models", "reports")]
        with pytest.MonkeyPatch.context() as patch, pytest.raises((KeyboardInterrupt, InputError)) as stopped:
            stop_at_rename(patch, number, stop)
            write_set(*folders)
        assert ".unfinished" not in str(stopped.value)
        if visible(folders[0]) != (before or {}):
            break
        assert visible(folders[1]) == (before or {})
        assert not list(tmp_path.rglob(".*"))
    assert number > 2 * len(NEW)
    assert [visible(folder) for folder in folders] == [(before or {}) | NEW] * 2


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("before", [None, {}])
def test_a_kill_leaves_a_new_folder_empty_or_whole(tmp_path, before):
    for number in itertools.count():
        folder = prepared(tmp_path / str(number) / "pages", before)
        assert killed_at_rename(number, folder)
        if visible(folder):
            break
        check_folder_of_pages(folder)
        write_set(folder)
        assert [path.name for path in folder.parent.iterdir()] == ["pages"]
    assert visible(folder) == NEW


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("before", [{}, EARLIER])
def test_the_next_run_takes_back_what_a_killed_one_moved_into_a_folder_in_use(tmp_path, monkeypatch, before):
    for number in itertools.count():
        folder = prepared(tmp_path / str(number), before)
        monkeypatch.chdir(folder)
        if not killed_at_rename(number, folder):
            break
        if not before:
            check_folder_of_pages(folder)
        with replacing_in(folder):
            assert visible(folder) == before
        assert not list(folder.glob(".*"))
    assert number > 2 * len(NEW)
    assert visible(Path()) == before | NEW


@posix_only
def test_a_private_folder_stays_private_and_a_link_to_it_stays_a_link(tmp_path):
    (tmp_path / "private").mkdir(0o700)
    (tmp_path / "link").symlink_to("private")
    write_set(tmp_path / "link")
    assert visible(tmp_path / "private") == NEW
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o700


def test_a_folder_with_the_name_of_a_file_is_not_replaced(tmp_path):
    prepared(tmp_path / "c", EARLIER)
    with pytest.raises(InputError, match="is a folder"):
        write_set(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["c"]
    assert visible(tmp_path / "c") == EARLIER
