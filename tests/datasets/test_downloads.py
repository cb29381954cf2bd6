import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from posegp.datasets import download, downloads, load_asl, load_cmu, load_oil_flow

FILES = {"a.mkv": b"first" * 999, "amc/b.amc": b"second" * 999}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server with a made-up data set, which stands in for "asl"."""
    state = SimpleNamespace(fault=None, asked=[], busy=0, folder=tmp_path / "data/asl")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            body = FILES[self.path.removeprefix("/owner/repo/c0ffee/some%20dir/")]
            fault = state.fault if self.path.endswith("amc") else None
            if len(state.asked) <= state.busy:
                return self.send_error(429)
            if fault == "silent":
                return self.rfile.read()  # until the client hangs up
            self.send_response(404 if fault == "missing" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write({"corrupt": body[::-1], "interrupted": body[:99]}.get(fault, body))

        def log_message(self, *_):
            pass

    lists = tmp_path / "lists/asl"
    lists.mkdir(parents=True)
    rows = [
        f"{name},owner/repo,c0ffee,some dir/{name},{hashlib.sha256(body).hexdigest()}\n"
        for name, body in FILES.items()
    ]
    (lists / "manifest.csv").write_text("file,repo,commit,path,sha256\n" + "".join(rows))
    (lists / "joints.csv").write_text("labels")
    monkeypatch.setattr(downloads, "bundled", lambda _: lists.parent)
    monkeypatch.setattr(downloads, "WAITS", (0, 0))
    monkeypatch.setenv("POSEGP_DATA", str(state.folder.parent))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.download = lambda: download("asl", base_url=f"http://127.0.0.1:{server.server_port}")
        yield state
        server.shutdown()


def test_download_fetches_only_what_is_missing_or_damaged(mirror):
    assert mirror.download() == mirror.folder
    assert {name: downloads.locate("asl", name).read_bytes() for name in FILES} == FILES
    assert (mirror.folder / "joints.csv").read_text() == "labels"
    (mirror.folder / "a.mkv").write_bytes(b"damaged")
    with pytest.raises(ValueError, match=r"a\.mkv fails its checksum.*posegp download asl"):
        downloads.locate("asl", "a.mkv")
    mirror.download()
    assert len(mirror.asked) == 3
    assert downloads.locate("asl", "a.mkv").read_bytes() == FILES["a.mkv"]


@pytest.mark.parametrize("fault", ["corrupt", "interrupted", "missing"])
def test_a_bad_download_is_never_kept(mirror, fault):
    mirror.fault = fault
    with pytest.raises((ValueError, ConnectionError), match=r"b\.amc.*[Tt]ry again"):
        mirror.download()
    assert [path.name for path in mirror.folder.rglob("*") if path.is_file()] == ["a.mkv"]


def test_a_busy_server_is_asked_again(mirror):
    mirror.busy = 3
    with pytest.raises(ConnectionError, match="the server answered 429"):
        mirror.download()
    mirror.busy = 5
    mirror.download()
    assert downloads.locate("asl", "a.mkv").read_bytes() == FILES["a.mkv"]


def test_a_silent_server_is_given_up(mirror, monkeypatch):
    monkeypatch.setattr(downloads, "PATIENCE", 0.2)
    mirror.fault = "silent"
    with pytest.raises(ConnectionError, match="Timeout"):
        mirror.download()


def test_a_folder_that_cannot_be_written_is_named_before_any_request(mirror):
    mirror.folder.parent.write_text("a file stands where the folder should be")
    with pytest.raises(OSError, match="Set POSEGP_DATA to a writable folder"):
        mirror.download()
    assert not mirror.asked


@pytest.mark.parametrize("load", [load_asl, load_cmu, load_oil_flow])
def test_loaders_never_download_or_write(tmp_path, monkeypatch, load):
    monkeypatch.setenv("POSEGP_DATA", str(tmp_path))
    monkeypatch.delattr(downloads, "_fetch")
    with pytest.raises(FileNotFoundError, match="Run `posegp download"):
        load()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", downloads.CREDITS)
def test_every_address_is_pinned(name):
    table = downloads.manifest(name)
    assert table["commit"].str.fullmatch("[0-9a-f]{40}").all()
    assert table["sha256"].str.fullmatch("[0-9a-f]{64}").all()
