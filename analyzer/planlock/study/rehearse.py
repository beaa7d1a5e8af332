"""`rehearse`: the plan on made-up data. Nothing is recorded."""

import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from pathlib import Path

import numpy as np

from planlock.analysis.results import summarise
from planlock.analysis.table import arms
from planlock.core.errors import UsageError
from planlock.core.files import write_whole
from planlock.core.results import Analysis, Comparison, Counts, Results, Version
from planlock.data.paths import patterns
from planlock.execution import code
from planlock.execution.executors import executor
from planlock.history.results import Dossier, of_analysis
from planlock.plan.schema import Plan
from planlock.planning.layout import Layout
from planlock.planning.rehearsal import Characteristics, Tally, Trial
from planlock.planning.scenario import Scenario
from planlock.report.formats import files as formats
from planlock.report.results_section import results_section
from planlock.stats.corrections import holm
from planlock.study.analyse import keep_log
from planlock.study.own_files import write_figure
from planlock.study.report import Report, chosen_formats
from planlock.study.report_files import Manifest, ReportFolder
from planlock.study.repository import shown
from planlock.study.workspace import Workspace

MOST_REPEATS, MOST_PEEKS, BATCHES = 1_000_000, 1000, 40

MOST_PROCESSES = 61  # Windows allows no more


def _ready(workspace: Workspace, seed: int, out: Path | None) -> tuple[Plan, Path]:
    plan = workspace.plan()
    if seed < 0:
        raise UsageError("--seed is a whole number, 0 or more.")
    code.require_listed_imports(plan, workspace.folder)
    return plan, out or workspace.repository.root / "reports" / (plan.name or "") / "rehearsal"


def mock_report(
    workspace: Workspace,
    asked: Sequence[str],
    out: Path | None,
    save_data: Path | None,
    *,
    null: bool,
    seed: int,
    force: bool,
) -> Report:
    from planlock.report.figures.draw import draw_all

    (plan, folder), forms = _ready(workspace, seed, out), chosen_formats(asked)
    if ReportFolder(folder).manifest().basis and not force:
        raise UsageError(f"{shown(folder)} holds a real report. Name another folder, or replace it with --force.")
    if save_data:
        _require_harmless(workspace, plan, save_data)
    loaded = code.load(plan, workspace.folder)
    scenario = Scenario(plan, Layout.of(plan), loaded.functions, null=null)
    frames = scenario.draw(seed, 0)
    table, judged = scenario.judge(frames, intervals=True)
    table.by = arms(plan)
    table.note("read")
    analysis = summarise(scenario.plan, table, judged, (), code.hashes(workspace.folder, plan.code_files()))
    if loaded.log and not all(comparison.computed for comparison in analysis.comparisons):
        workspace.repository.warn(f"The scripts' log is {shown(keep_log(workspace, plan, loaded.log))}.")
    results = _as_results(plan, analysis)
    dossier, samplers = (
        Dossier(plan, results, workspace.order),
        {name: members[0].sampler for name, members in judged.items()}.get,
    )
    document = results_section(dossier)
    files = formats.render(
        document, dossier, forms, draw_all(document, formats.figure_files(document, forms), dossier, samplers)
    )
    written = ReportFolder(folder).write(files, Manifest(formats=tuple(forms)), force=force)
    if save_data:
        write_whole(save_data, table.frame.write_csv(float_precision=4).encode())
    return Report(results, [*written, *filter(None, [save_data])], document)


def _as_results(plan: Plan, analysis: Analysis) -> Results:
    planned = [comparison for comparison in analysis.comparisons if comparison.counted]
    over_all = holm(np.array([comparison.p or 1.0 for comparison in planned])).tolist()
    by_identity = dict(zip(map(id, planned), over_all, strict=True))

    def history_p(comparison: Comparison) -> float | None:
        return comparison.p_adjusted and max(comparison.p_adjusted, by_identity[id(comparison)])

    version = Version(name=plan.name or "", hash=plan.hash(), version=0, locked_at="")
    return of_analysis(plan, version, analysis, Counts.of(planned), history_p).model_copy(update={"simulated": True})


def _require_harmless(workspace: Workspace, plan: Plan, target: Path) -> None:
    same_drive = target.absolute().drive == workspace.folder.drive
    name = Path(os.path.relpath(target, workspace.folder) if same_drive else target).as_posix()
    if target.exists() or any(pattern.fields(name) is not None for pattern in patterns(plan.data, {})):
        raise UsageError(
            f"{shown(target)} exists, or is where the real data go. Save the made-up table under another name."
        )


def _local(width: int) -> Executor:
    spawn = multiprocessing.get_context("spawn")  # forking is not safe beside polars' threads
    return ThreadPoolExecutor(1) if width == 1 else ProcessPoolExecutor(min(width, MOST_PROCESSES), spawn)


def _counted(trial: Trial, folder: Path, repeats: range) -> Tally:
    return trial.count(repeats, code.load(trial.plan, folder).functions)


def characteristics(
    workspace: Workspace,
    repeat: int,
    out: Path | None,
    *,
    null: bool,
    peek_every: int | None,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
) -> Characteristics:
    plan, folder = _ready(workspace, seed, out)
    trial = Trial(plan, Layout.of(plan), null, peek_every, seed)
    if not 0 < repeat <= MOST_REPEATS:
        raise UsageError(f"--repeat is from 1 to {MOST_REPEATS:,}.")
    if peek_every is not None and not peek_every >= max(1, trial.layout.units / MOST_PEEKS):
        raise UsageError(
            f"--peek-every counts units, and may give at most {MOST_PEEKS:,} looks at the "
            f"{trial.layout.units:,} planned."
        )
    advance, counts = workspace.advancing("Rehearsing", repeat), Tally()
    with executor(jobs, scheduler, _local) as (pool, width):
        step = -(-repeat // max(BATCHES, 4 * width))
        batches = {
            pool.submit(_counted, trial, workspace.folder, batch): len(batch)
            for batch in (range(repeat)[start : start + step] for start in range(0, repeat, step))
        }
        for done in as_completed(batches):
            counts += done.result()
            advance(batches[done])
    found = trial.characteristics(counts, repeat)
    if not null:
        return found
    from planlock.report.figures.planning import p_histogram

    write_figure(folder / "p-under-the-null.png", p_histogram(found.p_histogram), force=force or not out)
    return found.model_copy(update={"figure": shown(folder / "p-under-the-null.png")})
