"""Others' word for a lock: a remote, a signed tag, or an RFC 3161 time-stamping authority."""

import base64
import contextlib
import http.client
import queue
import re
import threading
import urllib.request
from datetime import UTC
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from planlock.core.errors import RepositoryError, UsageError, optional
from planlock.core.records import Lock, Witness
from planlock.history.checks import Judgement
from planlock.ledger.git import Git

SECONDS = 20.0
MOST_BYTES = 1_000_000
FORGED = "BADSIG", "incorrect signature", "Signature verification failed"


def _library() -> Any:
    return optional("rfc3161_client", "timestamp", "A time stamp")


def remote_of(git: Git) -> str:
    remotes = git.run("remote").split()
    branch = git.attempt("symbolic-ref", "--quiet", "HEAD")[1].decode().strip()
    own = git.run("for-each-ref", "--format=%(push:remotename)", branch) if branch else ""
    for name in own, "origin":
        if name in remotes:
            return name
    if len(remotes) == 1:
        return remotes[0]
    raise RepositoryError("there is no remote to push to: add one with `git remote add origin URL`")


def push(git: Git, lock: Lock) -> Witness:
    remote = remote_of(git)
    refs = [f"refs/tags/{lock.tag}"]
    on_branch = git.attempt("symbolic-ref", "--quiet", "HEAD")[0] == 0
    if on_branch:
        refs.append("HEAD")
    git.run("push", "--atomic", "--quiet", remote, *refs)
    address = git.run("remote", "get-url", "--push", remote)
    where = _public_address(address) or f"the local remote {remote}"
    return Witness(plan=lock.plan, lock=lock.hash, method="push", where=where)


def _public_address(address: str) -> str | None:
    """A remote's host and its path there, without any password. None for a local one, whose path is private."""
    if "://" in address:
        url = urlsplit(address)
    elif "@" in address:
        url = urlsplit(f"ssh://{address.replace(':', '/')}")
    else:
        return None
    return f"{url.hostname}{url.path}" if url.hostname else None


def _post(url: str, body: bytes) -> bytes:
    """The authority's reply. urllib limits the time of each read, so a thread limits that of the whole request."""
    answers: queue.SimpleQueue[bytes | Exception] = queue.SimpleQueue()

    def ask() -> None:
        try:
            request = urllib.request.Request(url, body, {"Content-Type": "application/timestamp-query"})
            with urllib.request.urlopen(request, timeout=SECONDS) as reply:
                answers.put(reply.read(MOST_BYTES))
        except (OSError, ValueError, http.client.HTTPException) as error:
            answers.put(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        answer = answers.get(timeout=SECONDS)
    except queue.Empty:
        answer = TimeoutError(f"no answer in {SECONDS:g} seconds")
    if isinstance(answer, Exception):
        raise RepositoryError(f"the time-stamping authority could not be asked ({answer})")
    return answer


def check_address(url: str) -> None:
    _library()
    with contextlib.suppress(ValueError):
        if urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname:
            return
    raise UsageError(f"--timestamp takes the http or https address of an RFC 3161 authority, not '{url}'.")


def _stamps(reply: Any, lock_hash: str) -> bool:
    return bool(reply.tst_info.message_imprint.message == sha256(lock_hash.encode()).digest())


def _time(reply: Any) -> str:
    time = reply.tst_info.gen_time
    return str((time if time.tzinfo is None else time.astimezone(UTC)).strftime("%Y-%m-%dT%H:%M:%SZ"))


def timestamp(lock: Lock, url: str) -> Witness:
    library = _library()
    request = (
        library.TimestampRequestBuilder().data(lock.hash.encode()).hash_algorithm(library.HashAlgorithm.SHA256).build()
    )
    token = _post(url, request.as_bytes())
    try:
        reply = library.decode_timestamp_response(token)
        granted = reply.status in (0, 1) and _stamps(reply, lock.hash) and reply.tst_info.nonce == request.nonce
    except ValueError as error:
        raise RepositoryError(
            f"the authority's reply is malformed, or its certificates are not in DER order ({error})"
        ) from None
    if not granted:
        raise RepositoryError("the authority did not stamp this lock")
    where = urlsplit(url).hostname or ""
    return Witness(
        plan=lock.plan,
        lock=lock.hash,
        method="timestamp",
        where=where,
        time=_time(reply),
        token=base64.b64encode(token).decode(),
    )


def check_timestamp(witness: Witness, roots: Path | None) -> Judgement:
    library = _library()
    from cryptography import x509

    try:
        trusted = x509.load_pem_x509_certificates(roots.read_bytes()) if roots else []
    except (OSError, ValueError):
        raise UsageError(f"--tsa-root takes a file of certificates in PEM form, and {roots} is not one.") from None
    token = f"the token from {witness.where}"
    get_root = "Give its authority's root certificate with --tsa-root FILE."
    try:
        reply = library.decode_timestamp_response(_as_granted(base64.b64decode(witness.token or "")))
        if not _stamps(reply, witness.lock) or _time(reply) != witness.time:
            return "failed", f"The token from {witness.where} is for another lock or another time."
        if not trusted:
            return "unverifiable", f"Without a root, {token} cannot be checked. {get_root}"
        chain = [x509.load_der_x509_certificate(certificate) for certificate in reply.signed_data.certificates]
        if not any(_issued_by(certificate, root) for certificate in chain for root in trusted):
            return "unverifiable", f"This root did not certify {token}, so it cannot check it. {get_root}"
        builder = library.VerifierBuilder()
        for root in trusted:
            builder = builder.add_root_certificate(root)
        builder.build().verify_message(reply, witness.lock.encode())
    except (ValueError, library.VerificationError) as error:
        return "failed", f"Under its own root, {token} does not hold: {str(error).splitlines()[0][:200]}"
    return "passed", f"{witness.where} stamped the lock at {witness.time}."


def _as_granted(reply: bytes) -> bytes:
    """The reply with status 0 in place of 1.

    Status 1, granted with modifications, comes with a token too (RFC 3161, 2.4.2). The library takes only 0.
    The status is the reply's first number, and lies outside what is signed.
    """
    sequence = rb"\x30(?:[\x00-\x7f]|\x81.|\x82..)"
    return re.sub(rb"(?s)\A(" + 2 * sequence + rb"\x02\x01)\x01", lambda start: start[1] + b"\x00", reply)


def _issued_by(certificate: Any, root: Any) -> bool:
    from cryptography.exceptions import InvalidSignature

    try:
        certificate.verify_directly_issued_by(root)
    except (ValueError, TypeError, InvalidSignature):
        return False
    return True


def signed(git: Git, lock: Lock) -> bool:
    tag = git.attempt("cat-file", "tag", f"refs/tags/{lock.tag}")[1]
    return lock.hash.encode() in tag and b"\n-----BEGIN " in tag


def check_signature(git: Git | None, lock: Lock) -> Judgement:
    if not (git and signed(git, lock)):
        return "unverifiable", f"The signed tag {lock.tag} is not in this copy. Fetch it with `git fetch --tags`."
    status, _, said = git.attempt("verify-tag", "--raw", f"refs/tags/{lock.tag}")
    if not status:
        return "passed", f"The signature of {lock.tag} holds."
    if any(words in said for words in FORGED):
        return "failed", f"The signature of {lock.tag} does not hold."
    return "unverifiable", f"Git does not have, or does not trust, the key that signed {lock.tag}."
