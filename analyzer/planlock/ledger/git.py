"""Git's own commands, through GitPython."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from planlock.core.errors import RepositoryError

# Settings of the user's that would change what is parsed here, or refuse a record for its line ends.
SWITCHED_OFF = "core.fsmonitor", "log.showSignature", "log.follow", "core.quotePath", "color.ui", "core.safecrlf"
PLAIN = [part for setting in SWITCHED_OFF for part in ("-c", f"{setting}=false")]
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}  # older gits know only the second


class Git:
    def __init__(self, root: Path, *, offline: bool = False) -> None:
        """An `offline` git fetches nothing that a partial clone lacks."""
        if not shutil.which("git"):
            raise RepositoryError(
                "planlock keeps its record in git, which is not on the PATH. Install git, and try again."
            )
        import git

        self.root = root
        self._git = git.Git(root)
        self._environment = OFFLINE if offline else {}

    def attempt(
        self, *arguments: str, given: bytes | None = None, index: Path | None = None, shielded: bool = False
    ) -> tuple[int, bytes, str]:
        """Status, output and complaint. A `shielded` command outlives a kill of planlock's process group."""
        environment = dict(self._environment)
        if index:
            environment["GIT_INDEX_FILE"] = str(index)
        with tempfile.TemporaryFile() as stdin:
            stdin.write(given or b"")
            stdin.seek(0)
            status, output, complaint = self._git.execute(
                ["git", *PLAIN, *arguments],
                istream=stdin,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
                env=environment,
                start_new_session=shielded,
            )
        return status, output, complaint

    def run(
        self, *arguments: str, given: bytes | None = None, index: Path | None = None, shielded: bool = False
    ) -> str:
        status, output, complaint = self.attempt(*arguments, given=given, index=index, shielded=shielded)
        text = output.decode(errors="surrogateescape")
        if status:
            raise RepositoryError(
                f"git {arguments[0]} failed: {complaint.strip() or text.strip() or f'exit status {status}'}"
            )
        return text.removesuffix("\n")

    def resolve(self, name: str) -> str | None:
        status, output, _ = self.attempt("rev-parse", "--quiet", "--verify", name)
        return None if status else output.decode().strip()

    @cached_property
    def _layout(self) -> list[str]:
        return self.run("rev-parse", "--absolute-git-dir", "--git-common-dir", "--is-shallow-repository").splitlines()

    @property
    def own_folder(self) -> Path:
        return Path(self._layout[0])

    @property
    def common_folder(self) -> Path:
        """The folder of git's that all worktrees share."""
        return self.root / self._layout[1]

    @property
    def shallow(self) -> bool:
        return self._layout[2] == "true"

    @cached_property
    def partial(self) -> bool:
        """Whether this clone was made with --filter."""
        return any((self.common_folder / "objects/pack").glob("*.promisor"))

    def blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """The content of many objects in one call; None for one that is not here."""
        output = self.attempt("cat-file", "--batch", given=lines(names))[1] if names else b""
        contents: list[bytes | None] = []
        at = 0
        for _ in names:
            end = output.find(b"\n", at)
            header = output[at:end]
            at = end + 1
            if header[-1:].isdigit():
                size = int(header.split()[-1])
                contents.append(output[at : at + size])
                at += size + 1
            else:
                contents.append(None)
        return contents

    def existing(self, names: Iterable[str]) -> list[str]:
        answers = self.run("cat-file", "--batch-check=%(objectname)", given=lines(names)).splitlines()
        return [answer for answer in answers if " " not in answer]

    def log(self, start: Sequence[str], pathspecs: Sequence[str]) -> list[tuple[str, str, str, str]]:
        """Every change to these paths, oldest first: commit, A, M or D, blob and path. No branch is passed over."""
        options = "--full-history", "--topo-order", "--reverse", "--root", "--no-renames", "--no-abbrev", "--raw", "-z"
        # -c shows what a merge itself changed. An empty repository has no HEAD, and that alone is no failure.
        output = self.run("log", *options, "-c", "--format=%H", "--ignore-missing", *start, "--", *pathspecs)
        fields = iter(output.split("\0"))
        changes = []
        commit = ""
        for field in map(str.strip, fields):
            if field.startswith(":"):
                *sides, letters = field.split()  # modes, then blobs: one for each parent and one for the commit
                old, *_, new = sides[len(sides) // 2 :]
                changes.append((commit, letters[0], old if letters[0] == "D" else new, next(fields)))
            elif field:
                commit = field
        return changes


def lines(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode(errors="surrogateescape")
