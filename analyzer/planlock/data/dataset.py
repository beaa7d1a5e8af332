"""The typed tables of a plan: its own, and those that it joins."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from planlock.core.digest import digest
from planlock.data.fingerprint import fingerprint
from planlock.plan.data_schema import Join


@dataclass(frozen=True)
class TypedTable:
    frame: pl.DataFrame  # typed, in canonical order
    files: Mapping[Path, str] = field(default_factory=dict)  # to the SHA-256 of their bytes
    zones: Mapping[str, str] = field(default_factory=dict)  # of the datetime columns whose zone is known
    disowned: Mapping[str, pl.DataFrame] = field(default_factory=dict)  # the labels of rows that are no observations


@dataclass(frozen=True)
class Dataset:
    main: TypedTable
    joined: Sequence[tuple[Join, TypedTable]] = ()

    @cached_property
    def values(self) -> str:
        main = fingerprint(self.main.frame)
        joined = sorted({fingerprint(table.frame) for _, table in self.joined})
        return digest([main, *joined]) if joined else main

    @contextlib.contextmanager
    def fingerprinting(self) -> Iterator[None]:
        """Works out `values` meanwhile, on another core."""
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: self.values)
            yield

    @property
    def files(self) -> dict[Path, str]:
        tables = (self.main, *(table for _, table in self.joined))
        return {path: content for table in tables for path, content in table.files.items()}
