"""Commits as a guest: only the named files, through the user's hooks, signing and identity, on a private index."""

import os
import shutil
from collections.abc import Sequence

from planlock.core.errors import RepositoryError
from planlock.ledger.git import Git

OPERATION_FILES = {"MERGE_HEAD": "a merge", "rebase-merge": "a rebase", "rebase-apply": "a rebase"}
OPERATION_REFS = {"CHERRY_PICK_HEAD": "a cherry-pick", "REVERT_HEAD": "a revert"}  # under reftable, these are no files
PRIVATE_INDEX = "planlock-index"


def require_outside_own_hook() -> None:
    """Refuses a command that a hook started: it would wait for ever for the one whose commit ran the hook."""
    if os.environ.get("GIT_INDEX_FILE", "").endswith(PRIVATE_INDEX):
        raise RepositoryError(
            "A git hook ran a planlock command that writes, during planlock's own commit. Take it out of the hook; "
            "`verify`, `status` and `audit` may stay."
        )


def require_no_operation(git: Git) -> None:
    begun = [operation for name, operation in OPERATION_FILES.items() if (git.own_folder / name).exists()]
    if git.existing(OPERATION_REFS):
        begun += [operation for name, operation in OPERATION_REFS.items() if git.resolve(name)]
    if begun:
        raise RepositoryError(f"{begun[0]} is in progress. Finish or abort it.")


def commit(git: Git, records: Sequence[str], message: str, users_files: Sequence[str] = ()) -> None:
    require_no_operation(git)

    def listed(files: Sequence[str]) -> bytes:
        return "\0".join(files).encode()

    add = "update-index", "--add", "-z", "--stdin"
    # The records enter the real index first. After a kill, the user's next commit then adds them, not deletes them.
    git.run(*add, given=listed(records), shielded=True)
    real = git.own_folder / "index"
    private = git.own_folder / PRIVATE_INDEX
    try:
        private.with_suffix(".lock").unlink(missing_ok=True)
        shutil.copy2(real, private)  # its file times spare git from reading every file again
        if git.resolve("HEAD"):
            git.run("read-tree", "--reset", "HEAD", index=private)
        else:
            git.run("read-tree", "--empty", index=private)
        git.run(*add, given=listed([*records, *users_files]), index=private)
        git.run("commit", "--quiet", "--allow-empty", "--message", message, index=private)
    except (RepositoryError, OSError) as error:
        git.attempt(
            "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", given=listed(records), shielded=True
        )
        raise RepositoryError(str(error)) from None
    finally:
        private.unlink(missing_ok=True)
    if users_files:
        git.attempt(*add, given=listed(users_files), shielded=True)
