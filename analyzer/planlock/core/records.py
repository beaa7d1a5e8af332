"""The records under `.planlock/`. Users keep these for years: add fields with defaults, and change none.

A field that holds its default is not written, so the defaults here and in `results` are part of the format.
"""

import json
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from planlock.core.deviations import Deviation, Frozen, Timing
from planlock.core.digest import digest
from planlock.core.release import FIRST_RELEASE, FORMAT
from planlock.core.results import Analysis
from planlock.core.summaries import Search

FOLDER = ".planlock"


class Record(Frozen):
    format: int = FORMAT
    kind: str
    hash: str = ""
    plan: Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
    sequence: int = 0  # one more than the highest before it
    after: tuple[str, ...] = ()  # hashes of the latest records before it
    at: str = ""
    commit: str | None = None
    packages: dict[str, str] = {}

    @property
    def file(self) -> str:
        return f"{FOLDER}/{self.plan}/{self.sequence:04}-{self.kind}-{self.hash[:12]}.json"

    @property
    def release(self) -> str:
        """That made a lock or a look."""
        return self.packages.get("planlock", FIRST_RELEASE)


class Lock(Record):
    kind: Literal["lock", "amendment"] = "lock"
    version: int
    path: str
    plan_hash: str
    content: dict[str, Any]
    seeds: tuple[int, ...] = ()
    code: dict[str, str] = {}
    tips: tuple[str, ...] = ()
    utc_offset: int = 0  # seconds; places the times in the data that name no zone
    joined: dict[str, tuple[str, ...]] = {}  # by path, the columns in which a joined file had values already
    order: tuple[str, ...] = ()  # of the hypotheses in the file, which is no part of the plan
    reason: str | None = None
    timings: dict[str, Timing] = {}  # by value of `repeat_for`, or under ""; absent means before the data

    @property
    def tag(self) -> str:
        return f"planlock/{self.plan}/v{self.version}"

    def timing(self, value: str) -> Timing:
        return self.timings.get(value, "before_data")


class Seen(Frozen):
    """The fingerprints of the data that a look saw."""

    values: str
    files: dict[str, str] = {}  # hash of the path (which may hold a unit's id) to hash of the bytes
    cells: dict[str, int] = {}  # rows by group, to tell added units from changed ones
    last: str = ""  # marks of the rows that arrived last, to tell them from later ones with the same time
    used: str | None = None  # `values`, with only the rows of joined files that the main table refers to
    predates: str | None = None
    old_joins: tuple[str, ...] = ()  # the paths of the joined files that existed at the lock
    lookups: tuple[str, ...] = ()  # those of `files` that only serve a join, and hold no outcome
    committed: bool = False  # git held the files, so that a report may show their values


class Look(Record):
    lock: str
    version: int
    value: str = ""
    data: Seen | None  # None for a data frame that was handed in
    outcomes: tuple[str, ...] = ()  # a hash of each outcome's values
    analysis: Analysis


class Run(Look):
    kind: Literal["run"] = "run"
    deviations: tuple[Deviation, ...] = ()  # those that plan and table alone do not show
    continues: tuple[str, ...] = ()  # earlier runs of which this is the next planned look


class Exploration(Look):
    kind: Literal["exploration"] = "exploration"
    hypotheses: dict[str, Any]


class Declaration(Record):
    kind: Literal["declaration"] = "declaration"
    comparisons: int
    note: str
    p_values: tuple[float, ...] = ()


class Sweep(Record):
    kind: Literal["search"] = "search"
    source: str  # a later one from the same source replaces it
    search: Search


class Explanation(Record):
    kind: Literal["explanation"] = "explanation"
    value: str = ""
    deviation: str
    reason: str
    type: str | None = None
    impact: str | None = None


class Attempt(Frozen):
    path: str
    status: int | None  # the command's exit status; None where it never gave one
    output: str | None = None  # hash of the file; only a job that succeeded has one
    problem: str | None = None


class Collection(Record):
    kind: Literal["collection"] = "collection"
    lock: str
    value: str = ""
    finished: tuple[Attempt, ...] = ()
    started: tuple[str, ...] = ()
    changed_code: dict[str, str | None] = {}


class Witness(Record):
    kind: Literal["witness"] = "witness"
    lock: str
    method: Literal["push", "timestamp", "signature"]
    where: str
    time: str | None = None
    token: str | None = None  # base64 of an RFC 3161 reply


class Restoration(Record):
    kind: Literal["restoration"] = "restoration"
    removed: tuple[str, ...]


class Unreadable(Frozen):
    file: str
    why: str
    newer: bool = False
    altered: Record | None = None  # what it says, where only its hash is wrong


KINDS: dict[str, type[Record]] = {
    kind: record
    for record in (Lock, Run, Exploration, Declaration, Sweep, Explanation, Collection, Witness, Restoration)
    for kind in get_args(record.model_fields["kind"].annotation)
}


def content_hash(content: dict[str, Any]) -> str:
    return digest({key: value for key, value in content.items() if key != "hash"})


def _number(digits: str) -> int | float:
    """JSON has one kind of number, so a formatter may write 2e18 out in full."""
    return int(digits) if abs(float(digits)) < 2**53 else float(digits)


def parse_record(file: str, text: bytes, *, trusted: bool = False) -> Record | Unreadable:
    """Read a record, and hold it to its hash unless these very bytes were checked before."""
    try:
        content = json.loads(text, parse_int=_number)
        if content["format"] > FORMAT:
            why = f"has format {content['format']}, which is newer than this planlock reads"
            return Unreadable(file=file, why=why, newer=True)
        record = KINDS[content["kind"]].model_validate(content)
        if not trusted and content_hash(content) != content["hash"]:
            return Unreadable(file=file, why="does not match its hash", altered=record)
        return record
    except (ValueError, LookupError, TypeError, RecursionError):
        return Unreadable(file=file, why="is not a whole record")
