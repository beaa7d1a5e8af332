"""A remote, a signed tag and a time stamp as witnesses of a lock."""

import base64
import contextlib
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from planlock import RepositoryError, UsageError
from planlock.core.records import content_hash
from planlock.ledger import witness
from support import PLAN, Repo, statuses

TAG = "planlock/study/v1"
OPENSSL = """\
[req]
distinguished_name = name
[name]
[root]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
[stamper]
extendedKeyUsage = critical, timeStamping
keyUsage = critical, digitalSignature
[tsa]
default_tsa = own
[own]
serial = serial
signer_cert = stamper.pem
signer_key = stamper.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
"""


def verdict(repo, **options):
    return statuses(repo.study.verify(**options)).get("witness")


@pytest.fixture
def planned(repo):
    repo.write("study.yaml", PLAN)
    return repo


@pytest.fixture
def remote(planned, tmp_path):
    planned.git("init", "--bare", "--initial-branch", "main", str(tmp_path / "remote.git"))
    planned.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    return Repo(tmp_path / "remote.git")


@pytest.fixture
def signers(planned, tmp_path):
    """Sets signing up, and gives the file of trusted keys."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    (trusted := tmp_path / "signers").write_text("test@example.org " + (tmp_path / "key.pub").read_text())
    planned.git("config", "gpg.format", "ssh")
    planned.git("config", "user.signingKey", str(tmp_path / "key"))
    planned.git("config", "gpg.ssh.allowedSignersFile", str(trusted))
    return trusted


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("authority")
    (folder / "openssl.cnf").write_text(OPENSSL)
    (folder / "serial").write_text("01\n")
    common = "openssl req -x509 -config openssl.cnf -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for name, more in ("root", "root"), ("other", "root"), ("stamper", "stamper -CA root.pem -CAkey root.key"):
        command = f"{common} -subj /CN={name} -keyout {name}.key -out {name}.pem -extensions {more}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def authority(certificates, monkeypatch):
    """Its address. The path chooses how it behaves."""
    done, given = threading.Event(), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            (certificates / "query").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/silent":
                done.wait()
                return
            if self.path == "/good":
                command = ["openssl", "ts", "-reply", "-config", "openssl.cnf", "-queryfile", "query"]
                given.append(subprocess.run(command, cwd=certificates, check=True, capture_output=True).stdout)
            self.send_response(500 if self.path == "/broken" else 200)
            self.end_headers()
            with contextlib.suppress(OSError):
                while self.path == "/dripping" and not done.wait(0.05):
                    self.wfile.write(b"0")
                refusal = bytes.fromhex("30053003020102")
                self.wfile.write(given[-1] if self.path in ("/good", "/replay") else refusal * (self.path == "/no"))

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        done.set()
        server.shutdown()


def test_nothing_is_published_unasked(planned, remote):
    planned.publish()
    assert (remote.git("for-each-ref"), verdict(planned)) == ("", None)


def test_push_publishes_the_commit_the_tag_and_its_own_record(planned, remote):
    assert planned.study.lock(push=True).witnesses == ("push: the local remote origin",)
    assert remote.git("rev-parse", "main", TAG) == planned.git("rev-parse", "HEAD", TAG)
    assert len(planned.study.lock(push=True).witnesses) == 1
    [record] = remote.clone().records("witness")
    assert str(remote.root) not in record.read_text()


def test_a_detached_head_pushes_its_tag(planned, remote):
    planned.git("switch", "--detach")
    planned.study.lock(push=True)
    assert remote.git("for-each-ref", "--format=%(refname:short)") == TAG


def test_push_needs_a_remote(planned):
    with pytest.raises(RepositoryError, match="git remote add"):
        planned.study.lock(push=True)
    assert not planned.study.lock().new


def test_a_rejected_push_claims_nothing_and_can_be_retried(planned, remote):
    (guard := remote.write("hooks/pre-receive", "#!/bin/sh\nexit 1\n")).chmod(0o755)
    with pytest.raises(RepositoryError, match="is locked, but a witness failed"):
        planned.study.lock(push=True)
    assert not planned.records("witness")
    guard.unlink()
    again = planned.study.lock(push=True)
    assert (again.new, len(again.witnesses)) == (False, 1)


def test_a_signature_holds_where_its_key_is_trusted(planned, signers):
    assert planned.study.lock(sign=True).witnesses == (f"signature: {TAG}",)
    assert verdict(planned) == "passed"
    assert verdict(planned.clone()) == verdict(planned.clone("--no-tags")) == "unverifiable"
    signers.write_text("")
    assert verdict(planned) == "unverifiable"


def test_a_tag_that_was_edited_fails(planned, signers, tmp_path):
    planned.study.lock(sign=True)
    (tmp_path / "tag").write_text(planned.git("cat-file", "tag", TAG).replace("Warm-up", "Cool-down") + "\n")
    planned.git("update-ref", f"refs/tags/{TAG}", planned.git("hash-object", "-w", "-t", "tag", str(tmp_path / "tag")))
    assert verdict(planned) == "failed"


@pytest.mark.parametrize("setting", ["tag.gpgSign", "tag.forceSignAnnotated"])
def test_the_users_signing_is_honoured(planned, signers, setting):
    planned.git("config", setting, "true")
    planned.git("config", "commit.gpgSign", "true")
    planned.study.lock()
    planned.git("verify-commit", TAG + "^{commit}")
    assert verdict(planned) == "passed"


def test_a_signature_can_be_retried_and_is_made_once(planned, signers, remote, tmp_path, monkeypatch):
    planned.git("config", "user.signingKey", str(tmp_path / "lost"))
    with pytest.raises(RepositoryError, match="a witness failed"):
        planned.study.lock(sign=True)
    planned.git("config", "user.signingKey", str(tmp_path / "key"))
    planned.study.lock(sign=True, push=True)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2040-01-01T00:00:00Z")  # a new tag would differ from the published one
    assert len(planned.study.lock(sign=True, push=True).witnesses) == 2


def test_a_time_stamp_holds_under_its_own_root(planned, authority, certificates):
    assert planned.study.lock(timestamp=f"{authority}/good").witnesses == ("timestamp: 127.0.0.1",)
    clone = planned.clone()
    assert verdict(clone, tsa_root=certificates / "root.pem") == "passed"
    assert verdict(clone, tsa_root=certificates / "other.pem") == "unverifiable"
    assert verdict(clone) == "unverifiable"
    with pytest.raises(UsageError, match="PEM"):
        verdict(clone, tsa_root=certificates / "serial")


def test_a_later_time_stamp_is_pushed_too(planned, authority, remote):
    planned.study.lock(push=True)
    planned.study.lock(push=True, timestamp=f"{authority}/good")
    assert len(remote.clone().records("witness")) == 2


def test_the_token_of_another_lock_is_not_taken(planned, authority):
    planned.study.lock(timestamp=f"{authority}/good")
    planned.edit("study.yaml", "Warm-up against none", "Another title")
    with pytest.raises(RepositoryError, match="did not stamp this lock"):
        planned.study.amend("A better title.", timestamp=f"{authority}/replay")


@pytest.mark.parametrize("behaviour", ["empty", "no", "broken", "silent", "dripping"])
def test_a_failed_time_stamp_leaves_the_lock_and_can_be_retried(planned, authority, monkeypatch, behaviour):
    with monkeypatch.context() as patch, pytest.raises(RepositoryError, match="is locked, but a witness failed"):
        patch.setattr(witness, "SECONDS", 0.3)
        planned.study.lock(timestamp=f"{authority}/{behaviour}")
    assert (planned.git("status", "--porcelain"), planned.git("tag"), verdict(planned)) == ("", TAG, None)
    again = planned.study.lock(timestamp=f"{authority}/good")
    assert (again.new, len(again.witnesses)) == (False, 1)


@pytest.mark.parametrize("address", ["authority", "http://", "http://["])
def test_what_is_no_address_is_refused_before_the_lock(planned, address):
    with pytest.raises(UsageError, match="--timestamp"):
        planned.study.lock(timestamp=address)
    assert not planned.records("lock")


def resealed_token(repo, change):
    [path] = repo.records("witness")
    record = json.loads(path.read_text())
    record["token"] = base64.b64encode(change(base64.b64decode(record["token"]))).decode()
    path.write_text(json.dumps(record | {"hash": content_hash(record)}))


def test_a_token_granted_with_modifications_holds(planned, authority, certificates):
    planned.study.lock(timestamp=f"{authority}/good")
    resealed_token(planned, lambda token: token.replace(b"\x30\x03\x02\x01\x00", b"\x30\x03\x02\x01\x01", 1))
    assert verdict(planned, tsa_root=certificates / "root.pem") == "passed"


def test_a_forged_token_fails_under_its_own_root(planned, authority, certificates):
    planned.study.lock(timestamp=f"{authority}/good")
    resealed_token(planned, lambda token: token[:-1] + bytes([token[-1] ^ 1]))
    assert verdict(planned, tsa_root=certificates / "root.pem") == "failed"
