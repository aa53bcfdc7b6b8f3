"""A collector that asks for a token and speaks TLS, and `top` as its client."""
import base64
import os
import ssl
from pathlib import Path
from urllib.error import HTTPError

import pytest

from collecting import collecting, digest, labels, mounts
from product import run
from tools import need

TOKEN = "s3cret/+ =:é"
PATHS = ["/", "/metrics", "/tree", "/rates", "/absent"]
COLLECT = ["collect", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"]


def bearer(token, scheme="Bearer"):
    return {"Authorization": f"{scheme} {token}".encode()}


def basic(password):
    return {"Authorization": b"Basic " + base64.b64encode(f"anyone:{password}".encode())}


def status(collector, path, headers):
    try:
        return collector.get(path, **headers) and 200
    except HTTPError as error:
        assert TOKEN not in f"{error.headers}{error.read().decode()}"
        return error.code


def make_certificate(name):
    run(need("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
        "-nodes", "-days", 2, "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1",
        "-keyout", f"{name}.key", "-out", f"{name}.pem")
    return ["--tls-cert", f"{name}.pem", "--tls-key", f"{name}.key"]


@pytest.fixture
def token():
    Path("token").write_text(TOKEN + "\n", encoding="utf-8")
    return ["--token-file", "token"]


def test_every_path_needs_the_whole_token(token):
    wrong = [{}, bearer(""), bearer(TOKEN[:-1]), bearer(TOKEN + "x"), bearer("x" * 3000),
             bearer(TOKEN, "Other"), basic(""), basic("wrong"), bearer("!", "Basic")]
    with collecting(*token) as collector:
        assert {status(collector, path, headers) for path in PATHS for headers in wrong} == {401}
        for right in bearer(TOKEN), bearer(TOKEN, "bearer "), basic(TOKEN):
            assert [status(collector, path, right) for path in PATHS] == [200] * 4 + [404]


@pytest.mark.parametrize("text", ["%s", "%s\r\n", "  %s \t\n\n", "\ufeff%s\r\n"])
def test_a_token_file_may_be_as_people_type_it(iotree, token, text):
    Path("token").write_bytes((text % TOKEN).encode())
    with collecting(*token) as collector:
        assert status(collector, "/metrics", bearer(TOKEN)) == 200
        assert "no job" in iotree("top", *token, collector.url).stdout


@pytest.mark.parametrize("make, said", [
    (lambda path: None, "No such file"), (Path.touch, "empty"), (os.mkfifo, "empty"),
    (Path.mkdir, "Is a directory"), (lambda path: path.write_text(" \r\n"), "empty"),
    (lambda path: path.write_text("hush\nhush"), "several lines"),
    (lambda path: path.write_text("hush\0"), "not text"),
    (lambda path: path.write_text("hush" * 300), "too long"),
    (lambda path: path.symlink_to("/dev/zero"), "too long")])
def test_a_bad_token_file_is_an_error_that_quotes_none_of_it(iotree, make, said):
    make(Path("bad"))
    for command in COLLECT, ["top", "127.0.0.1:0"]:
        (line,) = iotree(*command, "--token-file", "bad", status=1).stderr.splitlines()
        assert "from bad: " in line and said in line and "hush" not in line


def test_top_reaches_a_collector_with_a_token_over_tls(iotree, token):
    def refusal(*flags):
        return iotree("top", *flags, status=1).stderr

    make_certificate("other")
    Path("wrong").write_text("wrong")
    with collecting(*token, *make_certificate("own")) as collector:
        collector.headers = bearer(TOKEN)
        collector.context = ssl.create_default_context(cafile="own.pem")
        collector.send(*digest(labels(user="one"), mounts({"/a": 1})))
        address, trust = collector.url.removeprefix("https://"), ["--ca-file", "own.pem"]

        assert "user one" in iotree("top", "--interval", "10ms", *token, *trust, address).stdout
        assert "give --token-file" in refusal(*trust, collector.url)
        assert "refuses the token" in refusal(*trust, "--token-file", "wrong", address)
        assert "certificate" in refusal(*token, "--ca-file", "other.pem", address)
        assert "certificate" in refusal(*token, collector.url)
        assert "can't reach" in refusal(*token, f"http://{address}")


def test_a_certificate_that_will_not_do_is_named(iotree):
    make_certificate("own")
    make_certificate("other")
    for key, said in ("other.key", "own.pem and other.key"), ("absent", "absent: No such file"):
        assert said in iotree(*COLLECT, "--tls-cert", "own.pem", "--tls-key", key, status=1).stderr


@pytest.mark.parametrize("words, said", [
    ([*COLLECT, "--tls-key", "token"], "go together"),
    (["collect", "--listen", "127.0.0.1:0", "--token-file", "token"], "needs --http"),
    (["top", "--token-file", "token"], "needs a collector"),
    (["top", "--ca-file", "token", "http://127.0.0.1:0"], "needs https"),
    (["top", "--by", "colour"], "can't list by")])
def test_flags_that_would_do_nothing_are_refused(iotree, token, words, said):
    assert said in iotree(*words, status=2).stderr
