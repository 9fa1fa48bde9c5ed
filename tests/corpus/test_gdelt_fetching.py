import hashlib
import io
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

from mediastorm import InputError, gdelt
from mediastorm.cli.command import app
from mediastorm.corpus.gdelt import fetching

DAY = {"first_day": "2024-03-01", "last_day": "2024-03-01"}
SLOTS = ["20240229234500", "20240301000000", "20240301001500", "20240301004500"]  # 00:30 is missing
SOURCES = ["fox5.example", "cnn.example", "other.example"]


def zipped(name):
    width, place = (27, 3) if "gkg" in name else (16, 4)
    rows = [
        "\t".join([""] * place + [source, f"https://{source}/1"] + [""] * (width - place - 2)) for source in SOURCES
    ]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name.removesuffix(".zip"), "\n".join(rows) + "\n")
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.asked[name] += 1
        faults = self.server.faults.get(name, [])
        fault, body = faults.pop() if faults else None, self.server.files.get(name)
        if body is None or isinstance(fault, int):
            return self.send_error(fault or 404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:-20], "garbled": body[::-1]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(fetching, "WAITS", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.url = f"http://127.0.0.1:{running.server_port}/gdeltv2"
        running.files, running.faults, running.asked = {}, {}, Counter()
        for listing, feed in (("masterfilelist.txt", ""), ("masterfilelist-translation.txt", "translation.")):
            names = [f"{slot}.{feed}{table}.zip" for slot in SLOTS for table in ("gkg.csv", "mentions.CSV")]
            files = {name: zipped(name) for name in reversed(names)}
            lines = [
                f"{len(body)} {hashlib.md5(body).hexdigest()} {running.url}/{name}" for name, body in files.items()
            ]
            running.files |= files | {listing: "\n".join([*lines, "a broken line"]).encode()}
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def fetch(server, folder, **options):
    return dict(gdelt.fetch(folder, base_url=server.url, progress=False, **DAY | options).rows())


def test_the_days_files_are_fetched_and_a_missing_slot_is_reported(server, tmp_path):
    statuses = fetch(server, tmp_path, translated=True)
    assert Counter(statuses.values()) == {fetching.FETCHED: 12, fetching.UNLISTED: 4}
    assert statuses["20240301003000.gkg.csv.zip"] == fetching.UNLISTED
    assert all(file.read_bytes() == server.files[file.name] for file in tmp_path.glob("2*"))


def test_only_the_chosen_sources_are_kept_and_another_choice_is_refused(server, tmp_path):
    fetch(server, tmp_path, same_outlet=["fox*=Fox"], only_outlet=["Fox", "cnn.example"])
    assert gdelt.read(tmp_path, "gkg")["outlet"].to_list() == SOURCES[:2] * 3
    assert gdelt.read(tmp_path, "mentions")["MentionSourceName"].to_list() == SOURCES[:2] * 3
    with pytest.raises(InputError, match="other sources"):
        fetch(server, tmp_path)


def test_faults_are_retried_and_a_rerun_asks_only_for_what_failed(server, tmp_path):
    flaky, garbled = "20240301000000.gkg.csv.zip", "20240301001500.gkg.csv.zip"
    server.faults |= {flaky: [404, 503, "cut"], garbled: ["garbled"] * 4, "masterfilelist.txt": ["cut"]}
    statuses = fetch(server, tmp_path)
    assert statuses[flaky] == fetching.FETCHED
    assert "checksum" in statuses[garbled] and not (tmp_path / garbled).exists()
    server.asked.clear()
    assert fetch(server, tmp_path)[garbled] == fetching.FETCHED
    assert set(server.asked) == {"masterfilelist.txt", garbled}


def test_the_command_lists_what_is_missing_and_fails_if_a_listed_file_is(server, tmp_path):
    command = ["gdelt", "fetch", "-o", str(tmp_path), "--base-url", server.url, "--table", "gkg"]
    command += ["--first-day", "2024-03-01", "--last-day", "2024-03-09"]
    server.faults["20240301000000.gkg.csv.zip"] = [500] * 4
    assert isinstance(CliRunner().invoke(app, command).exception, InputError)
    second = CliRunner().invoke(app, command)
    assert second.exit_code == 0 and "1 files fetched, 2 already here, 1 missing" in second.stdout
    assert "20240301003000" in second.stdout


def test_bad_requests_name_a_remedy(server, tmp_path):
    for options, remedy in [
        ({"first_day": None}, "--first-day"),
        ({"tables": ["events"]}, "gkg, mentions, export"),
        ({"first_day": "2023-01-01", "last_day": "2023-01-02"}, "other days"),
    ]:
        with pytest.raises(InputError, match=remedy):
            fetch(server, tmp_path, **options)
    del server.files["masterfilelist.txt"]
    with pytest.raises(InputError, match="--base-url"):
        fetch(server, tmp_path)
