"""Standard streams that are closed, full or slow."""

import json
import os
import resource
import shlex
import signal
import subprocess
import sys
from argparse import Namespace

import pytest

from hostlib.cli import reporting
from hostlib.cli.display import show
from hostlib.cli.output import write
from hostlib.cli.paging import Output
from tests.servers.rpc import needs_proc, state_of, wait_for
from tests.support import HOSTLIB, ROOT, run_hostlib

ADD, DRAFT = ROOT / "examples/memory/add.json", ROOT / "examples/pack/monday.json"


@pytest.fixture(autouse=True)
def _in_a_folder_of_inputs(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    for name, word in (("a.txt", "line"), ("b.txt", "lime")):
        (tmp_path / name).write_text("".join(f"{word} {n}\n" for n in range(5000)))
    (tmp_path / "bad.pack").write_text('{"record": {"id": "pack_01JQ00000000000000000000P1"}}')


@pytest.fixture
def unread():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as stream:
        yield stream


def run(command, redirection="", **options):
    """The exit status, and what was said on standard error."""
    script = f"exec {shlex.join(HOSTLIB)} {command} {redirection}"
    done = subprocess.run(
        ["sh", "-c", script], stderr=subprocess.PIPE, text=True, timeout=120, check=False, **options
    )
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("diff a.txt b.txt", 0),
        ("diff a.txt b.txt --exit-code", 1),
        ("diff a.txt b.txt --exit-code --format json", 1),
        ("pack verify bad.pack bad.pack", 1),
        ("call nothing", 2),
    ],
)
def test_a_reader_that_has_gone_leaves_the_status_as_it_was(unread, command, status):
    found, said = run(command, stdout=unread)
    assert (found, bool(said)) == (status, status == 2)


@pytest.mark.parametrize("command", ["diff a.txt b.txt --exit-code", "languages", "--help"])
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_output_that_cannot_be_written_is_an_error(command, redirection):
    if "full" in redirection and not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    status, said = run(command, redirection)
    assert (status, said.count("\n")) == (2, 1)
    assert said.startswith("hostlib: cannot write the output")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_disk_that_fills_up_midway_is_an_error(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    assert run(
        "diff a.txt b.txt --format json",
        ">out",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    ) == (2, "hostlib: cannot write the output: File too large\n")


def test_an_error_that_cannot_be_told_is_still_one(tmp_path, unread):
    assert run("diff a.txt absent", "2>&- >out")[0] == 2
    assert (tmp_path / "out").read_text() == ""
    assert run("diff a.txt absent", "2>&1", stdout=unread)[0] == 2


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        (f"evolve {shlex.quote(str(ADD))} --create --state", "the write was saved"),
        (f"pack seal {shlex.quote(str(DRAFT))} --output", "' was saved"),
    ],
    ids=["evolve", "seal"],
)
def test_a_saved_write_says_so_though_its_answer_is_lost(tmp_path, unread, command, outcome):
    status, said = run(f"{command} one.json", ">&-")
    assert status == 2 and outcome in said
    status, said = run(f"{command} two.json", stdout=unread)
    assert status == 0 and outcome in said
    assert all(json.loads((tmp_path / name).read_text()) for name in ("one.json", "two.json"))


def test_a_dry_run_claims_no_save():
    status, said = run(f"evolve {shlex.quote(str(ADD))} --create --state s --dry-run", ">&-")
    assert status == 2 and "saved" not in said


def test_write_hands_over_each_piece_and_tells_when_the_reader_has_gone(monkeypatch):
    reader, writer = os.pipe()
    with open(writer, "w") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        assert write("é") and os.read(reader, 9) == "é".encode()
        os.close(reader)
        assert not write("more") and not write("")


@needs_proc
def test_pipes_that_do_not_block_lose_nothing(tmp_path):
    (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
    os.set_blocking(their_input, False)
    os.set_blocking(their_output, False)
    text = (tmp_path / "b.txt").read_bytes()
    os.write(our_output, text[:100])
    args = "diff", "a.txt", "-", "--format=json"
    with subprocess.Popen([*HOSTLIB, *args], stdin=their_input, stdout=their_output) as command:
        os.close(their_input)
        os.close(their_output)
        wait_for(lambda: state_of(command.pid) in "SZ")
        with open(our_output, "wb") as stream:
            stream.write(text[100:])
        with open(our_input) as stream:
            assert stream.read() == run_hostlib(*args, stdin=text).stdout


def test_the_first_lines_are_printed_before_the_rest_are_made(capfd):
    def lines():
        yield from map(str, range(100))
        assert capfd.readouterr().out.startswith("0\n1\n")
        yield "last"

    show(lines(), Namespace(no_pager=False))
    assert capfd.readouterr().out.endswith("last\n")


@pytest.mark.parametrize("is_terminal", [False, True])
def test_no_more_lines_are_made_for_a_reader_who_has_gone(monkeypatch, unread, is_terminal):
    monkeypatch.setattr(unread, "isatty", lambda: is_terminal)
    monkeypatch.setattr(sys, "stdout", unread)
    monkeypatch.setenv("HOSTLIB_PAGER", "true")
    lines = map(str, range(10_000_000))
    show(lines, Namespace(no_pager=False))
    assert next(lines, None)


def test_the_pager_may_quit_just_as_the_output_ends(monkeypatch):
    monkeypatch.setenv("HOSTLIB_PAGER", "cat")
    output, on_interrupt = Output(is_paged=True), signal.getsignal(signal.SIGINT)

    def quit_pager_on_exit(frame, event, _argument):
        if event == "call" and frame.f_code is Output.__exit__.__code__:
            output._pager.communicate()
            signal.raise_signal(signal.SIGCHLD)

    try:
        with output:
            output.send(b"text\n")
            sys.setprofile(quit_pager_on_exit)
    finally:
        sys.setprofile(None)
    assert signal.getsignal(signal.SIGINT) == on_interrupt


def test_progress_stays_until_there_is_output(monkeypatch, capfd):
    monkeypatch.setattr(reporting, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    progress = reporting.ProgressLine()
    progress(1, 2)
    progress(2, 2)
    assert capfd.readouterr().err == "\rcomparing files: 1/2\r\rlooking across the files\r"
    write("first\n")
    assert capfd.readouterr() == ("first\n", "\r" + " " * 24 + "\r")
