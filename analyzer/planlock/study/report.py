"""`report` and `export`."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from planlock.analysis.samples import Sampler
from planlock.analysis.table import at_each_look, narrowed, prepare
from planlock.core.deviations import Frozen
from planlock.core.digest import digest
from planlock.core.errors import PlanlockError, UsageError, suggestion
from planlock.core.records import Run
from planlock.core.release import RELEASE
from planlock.core.results import Results
from planlock.data.load import load
from planlock.data.prepare import Prepared
from planlock.history.chain import History
from planlock.history.results import Dossier, dossier_of
from planlock.report.document import Document
from planlock.report.formats import files as formats
from planlock.report.formats.documents import markdown, whole_document
from planlock.report.results_section import results_section
from planlock.report.style import STYLES
from planlock.report.wording import preregistration
from planlock.study.own_files import write_document
from planlock.study.report_files import Manifest, ReportFolder, basis
from planlock.study.repository import shown
from planlock.study.workspace import Workspace


@dataclass(frozen=True)
class Report:
    results: Results
    files: Sequence[Path]
    _document: Document

    def _repr_markdown_(self) -> str:
        return markdown(self._document.without_figures())


class Exported(Frozen):
    hash: str
    locked: bool
    open: tuple[str, ...]  # headings that the plan does not fill
    text: str
    file: str | None

    def _repr_markdown_(self) -> str:
        return f"Wrote {self.file}." if self.file else self.text


def chosen_formats(asked: Sequence[str]) -> list[str]:
    names = [name.strip().lower() for listed in asked for name in listed.split(",")] or list(formats.DEFAULT)
    if unknown := [name for name in names if name not in formats.FILES]:
        raise UsageError(f"There is no format '{unknown[0]}'. {suggestion(unknown[0], formats.FILES)}")
    return names


def chosen_layout(style: str | None, columns: int | None) -> dict[str, Any]:
    """Those of the two that were asked for, as a manifest has them."""
    if style is not None and style.lower() not in STYLES:
        raise UsageError(f"There is no style '{style}'. {suggestion(style, STYLES)}")
    if columns not in (None, 1, 2):
        raise UsageError("--columns is 1 or 2.")
    return {key: value for key, value in {"style": style and style.lower(), "columns": columns}.items() if value}


def report(
    workspace: Workspace,
    asked: Sequence[str],
    out: Path | None,
    value: str | None,
    layout: Mapping[str, Any],
    *,
    force: bool,
) -> Report:
    wanted = chosen_formats(asked)
    with workspace.repository.writing() as ledger:
        history = ledger.history
        runs = history.of(workspace.lock(history).plan, Run)
        run = workspace.latest_run(history, value or (runs[-1].value if runs else None))
        folder = ReportFolder(out) if out else ReportFolder.of(workspace, run)
        # A new folder is laid out as the plan's others are.
        folders = [folder, *(ReportFolder.of(workspace, other) for other in history.latest_runs(run.plan))]
        remembered = next((manifest for other in folders if (manifest := other.manifest()).formats), Manifest())
        layout = remembered.model_dump(include={"style", "columns"}) | dict(layout)
        made = _render(workspace, history, run, folder, wanted, layout, force=force)
        # Each value of a standing plan counts the others' comparisons, so their reports change too.
        for other in (earlier for earlier in history.latest_runs(run.plan) if earlier is not run):
            if (folder := ReportFolder.of(workspace, other)).manifest().formats and not out:
                try:
                    _render(workspace, history, other, folder, [], {}, force=False)
                except UsageError as error:
                    workspace.repository.warn(str(error))
        return made


def _table(workspace: Workspace, dossier: Dossier, run: Run) -> Prepared | None:
    """The run's table, if its very data are at hand."""
    with contextlib.suppress(PlanlockError):
        data = load(dossier.plan, workspace.folder, run.value)
        return prepare(dossier.plan, data, dossier.seeds) if run.data and data.values == run.data.values else None
    return None


def _sampler(dossier: Dossier, table: Prepared | None, name: str) -> Sampler | None:
    hypothesis = dossier.plan.hypotheses[name]
    return Sampler(name, hypothesis, narrowed(at_each_look(dossier.plan, table)[-1], hypothesis)) if table else None


def _render(
    workspace: Workspace,
    history: History,
    run: Run,
    folder: ReportFolder,
    wanted: Sequence[str],
    layout: Mapping[str, Any],
    *,
    force: bool,
) -> Report:
    dossier, earlier = dossier_of(history, run), folder.manifest().model_copy(update=layout)
    # Formats that were rendered before are kept current, or they would no longer verify.
    kept = [
        name for name in earlier.formats if name in formats.FILES and folder.read(formats.FILES[name][0]) is not None
    ]
    every, document = sorted({*wanted, *kept}), results_section(dossier, earlier.style, earlier.columns)
    sources = [run.hash, earlier.columns, *(sweep.hash for sweep in history.sweeps(run.plan))]
    names, drawn = formats.figure_files(document, every), f"{digest(sources)[:16]} {RELEASE}"
    reusable = names if earlier.drawn == drawn and not force else []
    pictures = {name: content for name in reusable if (content := folder.read(name)) and earlier.has(name, content)}
    with_data = earlier.with_data and len(pictures) == len(names)
    table = _table(workspace, dossier, run) if names and dossier.public and not with_data else None
    if stale := names if table and not with_data else [name for name in names if name not in pictures]:
        from planlock.report.figures.draw import draw_all

        pictures |= draw_all(document, stale, dossier, partial(_sampler, dossier, table))
    files = formats.render(document, dossier, every, pictures)
    manifest = Manifest(
        basis=basis(history, run),
        drawn=drawn,
        with_data=with_data or bool(table),
        formats=tuple(every),
        style=earlier.style,
        columns=earlier.columns,
    )
    return Report(dossier.results, folder.write(files, manifest, force=force), document)


def export(workspace: Workspace, template: str, form: str | None, out: Path | None, *, force: bool) -> Exported:
    if template not in preregistration.TEMPLATES:
        raise UsageError(f"There is no template '{template}'. {suggestion(template, preregistration.TEMPLATES)}")
    form = form or (out.suffix.lstrip(".").lower() if out and out.suffix not in ("", ".txt") else "md")
    if form not in formats.DOCUMENTS or (form == "docx" and not out):
        raise UsageError("A preregistration is written as md, tex, html or docx, and docx needs --out FILE.")
    history = workspace.repository.survey().whole_history() if workspace.repository.git_if_any else History([])
    lock = workspace.lock(history) if workspace.locked_name(history) else None
    plan = history.plan(lock) if lock else workspace.plan(history)
    if lock and not workspace.matches(history, lock):
        workspace.repository.warn(
            f"{workspace.shown} differs from its lock. The locked version {lock.version} is what was exported."
        )
    document, unfilled = preregistration.preregistration(plan, lock, template)
    content = whole_document(document, form, {})
    if out:
        write_document(workspace.repository, out, content, force=force)
    text = markdown(document) if form == "docx" else content.decode()
    return Exported(
        hash=lock.plan_hash if lock else plan.hash(),
        locked=bool(lock),
        open=tuple(unfilled),
        text=text,
        file=shown(out) if out else None,
    )
