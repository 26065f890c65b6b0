import hashlib
from dataclasses import replace

import pytest
import toy
from servers import free_port

from kg_core.builtin.source import RemoteFile
from kg_core.catalogue import SOURCES, is_installed
from kg_core.downloads import download
from kg_core.errors import UserError
from klar_explorer import Explorer

BODY = b"head\trelation\ttail\n" * 50_000
CHECKSUM = hashlib.sha256(BODY).hexdigest()


def stored(home):
    return [path.name for path in home.rglob("*") if path.is_file()]


def test_a_download_reports_progress_and_keeps_the_file(server, empty_home):
    file, reports = RemoteFile("toy/edges.tsv", server.add("edges", BODY), CHECKSUM), []
    download([file], progress=lambda stage, done, total: reports.append(done / total))
    assert file.local.read_bytes() == BODY
    assert 0 < reports[0] < reports[-1] == 1


@pytest.mark.parametrize("checksum", [CHECKSUM, None])
def test_a_cut_off_transfer_keeps_nothing_and_can_be_retried(server, empty_home, checksum):
    file = RemoteFile("toy/edges.tsv", server.add("edges", BODY), checksum)
    server.cut_off = True
    with pytest.raises(UserError, match=r"edges\.tsv was cut off"):
        download([file])
    assert stored(empty_home) == []
    server.cut_off = False
    download([file])
    assert file.local.read_bytes() == BODY


def test_a_wrong_checksum_keeps_nothing(server, empty_home):
    with pytest.raises(UserError, match="wrong checksum"):
        download([RemoteFile("toy/edges.tsv", server.add("edges", BODY + b"!"), CHECKSUM)])
    assert stored(empty_home) == []


def test_a_file_that_has_moved_is_named(server, empty_home):
    with pytest.raises(UserError, match=r"edges\.tsv could not be downloaded: 404"):
        download([RemoteFile("toy/edges.tsv", server.add("edges", BODY) + "-gone", CHECKSUM)])


def test_with_no_network_the_message_names_the_files_and_their_place(empty_home):
    files = [RemoteFile(f"toy/{name}", f"http://127.0.0.1:{free_port()}/{name}", None) for name in "ab"]
    with pytest.raises(UserError, match="cannot be reached") as raised:
        download(files)
    for expected in (str(empty_home / "downloads"), "toy/a", "toy/b", files[1].url):
        assert expected in str(raised.value)


def test_opening_a_graph_shows_its_terms_and_downloads_it(server, empty_home, monkeypatch, capsys):
    file = RemoteFile("toy/edges.tsv", server.add("edges", BODY), CHECKSUM)
    monkeypatch.setitem(SOURCES, "toy", replace(toy.SOURCE, files=[file]))
    assert not is_installed("toy")
    Explorer.open("toy")
    assert is_installed("toy") and file.local.is_file()
    assert "Terms of use: No terms." in capsys.readouterr().err


def test_files_in_klar_data_are_read_in_place_with_no_checksum(empty_home, tmp_path, monkeypatch):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/edges.tsv").write_bytes(b"rows in another order")
    file = RemoteFile("toy/edges.tsv", f"http://127.0.0.1:{free_port()}/edges", CHECKSUM)
    monkeypatch.setitem(SOURCES, "toy", replace(toy.SOURCE, files=[file]))
    monkeypatch.setenv("KLAR_DATA", str(tmp_path))
    Explorer.open("toy")
    assert file.local == tmp_path / "toy/edges.tsv"
    assert not (empty_home / "downloads").exists()
