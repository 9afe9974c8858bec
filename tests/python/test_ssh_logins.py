"""SSH logins. No server here has them, so OpenSSH and OpenSSL judge what a scripted one is sent."""

import base64
import os
import socket
import struct
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_ssh_private_key

from support import ChnError, chn, ffi
from support.exchanges import fails
from support.scripted import scripted_server, string

CHALLENGE = bytes(range(32))
PASSPHRASE = "open sesame"
FILE_KEYS = {
    "rsa": ["-t", "rsa"],
    "rsa_pem": ["-t", "rsa", "-b", "2048", "-m", "PEM"],
    "ecdsa": ["-t", "ecdsa"],
    "ecdsa_384": ["-t", "ecdsa", "-b", "384"],
    "ecdsa_521": ["-t", "ecdsa", "-b", "521"],
    "ecdsa_pem": ["-t", "ecdsa", "-m", "PEM"],
    "ecdsa_pkcs8": ["-t", "ecdsa", "-b", "384", "-m", "PKCS8"],
}
AGENT_KEYS = {
    "ed25519": ["-t", "ed25519"],
    "locked_rsa": ["-t", "rsa", "-b", "2048", "-a", "1", "-N", PASSPHRASE],
    "locked_pem": ["-t", "ecdsa", "-m", "PEM", "-N", PASSPHRASE],
}


@pytest.fixture(autouse=True)
def no_agent_of_the_user(monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)


@pytest.fixture(scope="module")
def keys():
    # Short, since a socket's path is limited.
    with tempfile.TemporaryDirectory(prefix="keys") as folder:
        for name, flags in (FILE_KEYS | AGENT_KEYS | {"stranger": ["-t", "ed25519"]}).items():
            subprocess.run(["ssh-keygen", "-q", "-N", "", *flags, "-f", f"{folder}/{name}"], check=True)
        yield Path(folder)


@pytest.fixture(scope="module")
def agent(keys):
    """The socket of an agent that holds AGENT_KEYS."""
    path = keys / "agent"
    askpass = keys / "askpass"
    askpass.write_text(f"#!/bin/sh\necho '{PASSPHRASE}'\n")
    askpass.chmod(0o700)
    env = os.environ | {"SSH_AUTH_SOCK": path, "SSH_ASKPASS": askpass, "SSH_ASKPASS_REQUIRE": "force"}
    with subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            subprocess.run(["ssh-add", "-q", *(keys / name for name in AGENT_KEYS)], env=env, check=True)
            yield path
        finally:
            process.terminate()


def ssh_string(data):
    return struct.pack(">I", len(data)) + data


def ssh_strings(data):
    while data:
        size = struct.unpack_from(">I", data)[0]
        yield data[4 : 4 + size]
        data = data[4 + size :]


def public_blob(key):
    return base64.b64decode(Path(f"{key}.pub").read_text().split()[1])


def ssh_server(challenge=CHALLENGE):
    """Its outcome is the message that had to be signed and the signature, if one came."""

    def script(peer):
        hello = peer.read_hello()
        assert (hello.user, hello.password, peer.varuint()) == (b" SSH KEY AUTHENTICATION bob", b"", 11)
        peer.send(b"\x12" + string(challenge))
        with suppress(EOFError, ConnectionError):
            assert peer.varuint() == 12
            signature = peer.string()
            peer.welcome()
            return b"%d%sbob%s" % (hello.revision, hello.database, challenge), signature

    return scripted_server(script)


def ssh_options(address, **options):
    made = chn.options_new(f"clickhouse://bob@{address}/sales")
    for name, value in options.items():
        made.set(name, str(value))
    return made


def ssh_login(signer=None, **options):
    with ssh_server() as server:
        made = ssh_options(server.address, **options)
        if signer:
            made.set_signer(*signer, None, None)
        with chn.conn_new(made) as conn:
            conn.connect(None)
    return server.outcome


def check_sshsig(key, message, signature):
    signers, file = key.parent / "allowed_signers", key.parent / "signature"
    signers.write_text("bob " + Path(f"{key}.pub").read_text())
    file.write_bytes(signature)
    command = ["ssh-keygen", "-Y", "verify", "-f", signers, "-I", "bob", "-n", "clickhouse", "-s", file]
    assert subprocess.run(command, input=message, capture_output=True).returncode == 0
    assert subprocess.run(command, input=message + b"!", capture_output=True).returncode != 0


def der(tag, content):
    size = bytes([len(content)])
    return bytes([tag]) + (size if len(content) < 0x80 else b"\x81" + size) + content


def check_bare_signature(key, message, blob):
    """OpenSSH has no command for this form, so OpenSSL judges it."""
    algorithm, signature = ssh_strings(blob)
    kind, *fields = ssh_strings(public_blob(key))
    assert algorithm == (b"rsa-sha2-256" if kind == b"ssh-rsa" else kind)
    if kind == b"ssh-ed25519":
        public = der(0x30, der(0x30, der(6, b"\x2b\x65\x70")) + der(3, b"\0" + fields[0]))
        flags = ["-keyform", "DER"]
    else:
        public = subprocess.check_output(["ssh-keygen", "-e", "-m", "PKCS8", "-f", f"{key}.pub"])
        flags = ["-digest", {b"384": "sha384", b"521": "sha512"}.get(kind[-3:], "sha256")]
    if kind.startswith(b"ecdsa"):
        signature = der(0x30, b"".join(der(2, number) for number in ssh_strings(signature)))
    for name, content in {"public": public, "signature": signature, "message": message}.items():
        (key.parent / name).write_bytes(content)
    files = ["-inkey", "public", "-sigfile", "signature", "-in", "message"]
    subprocess.run(
        ["openssl", "pkeyutl", "-verify", "-pubin", "-rawin", *files, *flags], cwd=key.parent, check=True
    )


@pytest.mark.parametrize("name", FILE_KEYS)
def test_a_key_signs_from_its_file(keys, name):
    key = keys / name
    check_sshsig(key, *ssh_login(ssh_key_file=key))
    check_bare_signature(key, *ssh_login(ssh_key_file=key, ssh_legacy_signature=1))


@pytest.mark.parametrize("name", [*AGENT_KEYS, "ed25519.pub"])
def test_a_key_signs_in_the_agent(keys, agent, monkeypatch, name):
    file, key = keys / name, keys / name.removesuffix(".pub")
    check_sshsig(key, *ssh_login(ssh_key_file=file, ssh_agent_socket=agent))
    monkeypatch.setenv("SSH_AUTH_SOCK", str(agent))
    check_bare_signature(key, *ssh_login(ssh_key_file=file, ssh_legacy_signature=1))


@pytest.mark.parametrize("name", ["ecdsa", "ecdsa_pem", "ed25519.pub"])
def test_a_key_file_as_editors_save_it(keys, agent, tmp_path, name):
    saved = tmp_path / "key"
    saved.write_bytes(b"\xef\xbb\xbf" + (keys / name).read_bytes().replace(b"\n", b"\r\n").rstrip())
    check_sshsig(keys / name.removesuffix(".pub"), *ssh_login(ssh_key_file=saved, ssh_agent_socket=agent))


def signer(key, sign):
    """The arguments of chn_options_set_signer, from `sign(algorithm, data)` that gives a blob or None."""

    @ffi.callback("chn_sign_fn")
    def callback(_context, algorithm, data, size, signature, capacity, signature_size):
        blob = sign(ffi.string(algorithm), ffi.buffer(data, size)[:])
        if blob is None or len(blob) > capacity:
            return chn.ERR_CALLBACK
        ffi.memmove(signature, blob, len(blob))
        signature_size[0] = len(blob)
        return chn.OK

    return Path(f"{key}.pub").read_text(), callback


def test_a_callback_signs(keys):
    key = keys / "rsa_pem"

    def sign(algorithm, data):
        signature = subprocess.check_output(["openssl", "dgst", "-sha256", "-sign", key], input=data)
        return ssh_string(algorithm) + ssh_string(signature)

    check_sshsig(key, *ssh_login(signer(key, sign)))
    check_bare_signature(key, *ssh_login(signer(key, sign), ssh_legacy_signature=1))


@pytest.mark.parametrize(
    ("blob", "cause"),
    [
        (None, "failed"),
        (bytes(64), "32-bit length"),
        (ssh_string(b"ssh-rsa") + ssh_string(b"x"), "rsa-sha2-256"),
    ],
    ids=["refusal", "raw signature", "SHA-1"],
)
def test_a_callback_that_does_not_sign(keys, blob, cause):
    with fails(chn.ERR_CALLBACK, cause):
        ssh_login(signer(keys / "rsa", lambda *_: blob))


def test_what_keeps_a_key_from_signing_is_named(keys, agent, tmp_path):
    text = (keys / "ecdsa").read_text()
    lines = text.splitlines(keepends=True)
    contents = {
        "holds no key": "hello\n",
        "too large": "x" * 100_000,
        "damaged": "".join(lines[:3] + lines[-1:]),
        "public half": (keys / "locked_pem").read_text(),
    }
    cases = {
        "No such file": {"ssh_key_file": tmp_path / "absent"},
        "Is a directory": {"ssh_key_file": tmp_path},
        "not the key itself": {"ssh_key_file": text},
        "needs an SSH agent": {"ssh_key_file": keys / "ed25519"},
        "add it with ssh-add": {"ssh_key_file": keys / "stranger", "ssh_agent_socket": agent},
        "cannot use the SSH agent": {"ssh_key_file": keys / "ed25519", "ssh_agent_socket": keys / "absent"},
        "a password and an SSH key": {"ssh_key_file": keys / "ecdsa", "password": "word"},
    }
    for index, (cause, content) in enumerate(contents.items()):
        (tmp_path / str(index)).write_text(content)
        cases[cause] = {"ssh_key_file": tmp_path / str(index)}
    for cause, options in cases.items():
        with fails(chn.ERR_OPTION, cause) as refusal:
            ssh_login(**options)
        assert lines[1][:20] not in refusal.value.message


@pytest.mark.parametrize(("name", "stride"), [("ecdsa", 1), ("rsa", 7)])
def test_a_changed_byte_in_a_key_is_refused_or_survived(keys, tmp_path, name, stride):
    first, *lines, last = (keys / name).read_text().splitlines()
    original = base64.b64decode("".join(lines))
    options = ssh_options("127.0.0.1", ssh_key_file=tmp_path / "key")
    refusals = []
    for place in range(0, len(original), stride):
        changed = original[:place] + bytes([original[place] ^ 0xFF]) + original[place + 1 :]
        (tmp_path / "key").write_text(f"{first}\n{base64.b64encode(changed).decode()}\n{last}\n")
        try:
            chn.conn_new(options)
        except ChnError as error:
            refusals.append(error.status)
    assert set(refusals) == {chn.ERR_OPTION}


@pytest.mark.parametrize("name", ["rsa", "rsa_pem", "ecdsa"])
def test_a_key_whose_numbers_do_not_belong_together_is_refused_when_it_is_read(keys, tmp_path, name):
    text = (keys / name).read_bytes()
    load = load_pem_private_key if name == "rsa_pem" else load_ssh_private_key
    numbers = load(text, None).private_numbers()
    secret = numbers.private_value if name == "ecdsa" else numbers.p
    first, *lines, last = text.decode().splitlines()
    damaged = base64.b64decode("".join(lines)).replace((secret >> 64 & 2**64 - 1).to_bytes(8), bytes(8))
    (tmp_path / "key").write_text(f"{first}\n{base64.b64encode(damaged).decode()}\n{last}\n")
    with fails(chn.ERR_OPTION, "key"):
        chn.conn_new(ssh_options("127.0.0.1", ssh_key_file=tmp_path / "key"))


def test_ssh_keys_begin_at_their_revision(keys):
    with fails(chn.ERR_UNSUPPORTED, "SSH keys need protocol revision 54466"):
        ssh_login(ssh_key_file=keys / "ecdsa", max_revision=54465)


def test_a_silent_agent_times_out(keys):
    with socket.socket(socket.AF_UNIX) as silent:
        silent.bind(str(keys / "silent"))
        silent.listen()
        with fails(chn.ERR_TIMEOUT, "handshake_timeout_ms"):
            ssh_login(
                ssh_key_file=keys / "ed25519", ssh_agent_socket=keys / "silent", handshake_timeout_ms=500
            )


def test_a_server_without_ssh_logins_refuses_a_key(any_server, keys):
    with fails(chn.ERR_SERVER):
        chn.connect(any_server.url("alice", ssh_key_file=keys / "ecdsa"))
