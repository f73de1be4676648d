"""The command, as a real process."""

import json
import os
import pty
import subprocess
import sys

import pytest
import yaml

from tests.support.site import PROSE, html_page

COMMAND = [sys.executable, "-m", "plainpage"]
EXPECTED = f"# Siting the mast\n\n{PROSE}\n"


def run(*arguments, stdin=b"", **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | environment,
        check=False,
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_a_url_without_its_scheme_and_the_cure_for_a_local_one(site):
    address = site.serve("/", html_page()).replace("http://127.0.0.1", "localhost")
    status, out, error = run(address)
    assert (status, out, site.connections) == (1, "", 0)
    assert error.startswith("plainpage: blocked_address: ")
    assert "--allow 127.0.0.0/8" in error
    assert run(address, "--allow", "127.0.0.0/8", "-H", "Cookie: a=b: c") == (0, EXPECTED, "")
    assert site.requests[0].headers["Cookie"] == "a=b: c"


def test_a_file_and_standard_input(tmp_path):
    (tmp_path / "PAGE.HTM").write_text(html_page(), encoding="utf-16")
    assert run(tmp_path / "PAGE.HTM") == (0, EXPECTED, "")
    assert run("-", "-o", tmp_path / "out.md", stdin=html_page().encode()) == (0, "", "")
    assert (tmp_path / "out.md").read_text() == EXPECTED


def test_json_with_a_base_url():
    _, out, _ = run(
        "--json", "--url", "example.com/a/", stdin=html_page(PROSE + ' <a href="b">B</a>').encode()
    )
    assert json.loads(out)["markdown"].endswith("[B](https://example.com/a/b)")


def test_a_title_stays_text_in_front_matter_and_in_the_heading():
    title = 'x": [y] *z* \\ #'
    _, out, _ = run("--front-matter", stdin=html_page(title=title).encode())
    _, front, body = out.split("---\n")
    assert yaml.safe_load(front) == {"title": title, "method": "converted"}
    assert body.startswith('\n# x": \\[y\\] \\*z\\* \\\\ \\#\n')


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.html"], "cannot read 'missing.html'"),
        (["."], "cannot read"),
        (["ftp://example.com"], "invalid_url"),
        (["-", "--select", "p["], "invalid_option: select is not a valid CSS selector"),
        (["-", "--select", "table"], "no_content"),
        (["-", "--allow", "everything"], "10.0.0.0/8"),
        (["-", "--links", "none"], "--links"),
        (["-", "--json", "--front-matter"], "choose one"),
        (["-", "-o", "/no/such/folder/x.md"], "cannot write"),
    ],
)
def test_errors_are_one_line(arguments, words):
    status, out, error = run(*arguments, stdin=html_page().encode())
    assert status in (1, 2)
    assert out == ""
    assert error.count("\n") == 1
    assert words in error


def test_a_bad_variable_is_named():
    assert "MARKDOWN_MAX_BYTES: must be" in run("-", MARKDOWN_MAX_BYTES="lots")[2]


def test_the_input_is_never_overwritten(tmp_path):
    (page := tmp_path / "a.html").write_text(html_page())
    assert run(page, "-o", page)[0] == 2
    assert page.read_text() == html_page()


def test_a_pipe_gets_utf_8_in_any_locale():
    assert run("-", stdin="雨 é".encode(), PYTHONIOENCODING="ascii")[1] == "雨 é\n"


def test_a_closed_pipe_is_no_error():
    with subprocess.Popen(
        [*COMMAND, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        process.stdin.write(b"rain " * 100_000)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_terminal_gets_its_own_encoding_and_no_control_codes():
    ours, theirs = pty.openpty()
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    subprocess.run(
        [*COMMAND, "-"], input="é 雨 \x1b[2J".encode(), stdout=theirs, env=environment, check=True
    )
    assert os.read(ours, 100) == b"\xe9 &#38632; &#65533;[2J\r\n"
    os.close(ours)
    os.close(theirs)


def test_help_has_examples():
    assert "plainpage example.com/guide" in run("--help")[1]


def test_a_source_file_that_mentions_a_tag_stays_text(tmp_path):
    source = 'if a < b:\n    x = "<b>y</b>"\n'
    (tmp_path / "tool.py").write_text(source)
    (tmp_path / "saved.php").write_text(html_page())
    assert run(tmp_path / "tool.py") == (0, source, "")
    assert run(tmp_path / "saved.php") == (0, EXPECTED, "")
