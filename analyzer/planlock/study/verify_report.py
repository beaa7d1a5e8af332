"""The check `report`: the files in a report's folder, against the record and against what was rendered."""

import base64
import itertools
import re
from collections.abc import Iterator, Mapping

from planlock.core.errors import listing
from planlock.core.records import Run
from planlock.core.release import RELEASE, precedes
from planlock.history import checks, errata, results
from planlock.history.chain import History
from planlock.history.checks import Judgement
from planlock.history.results import Dossier
from planlock.report.formats import files as formats
from planlock.report.reading import older_report
from planlock.report.results_section import results_section
from planlock.report.style import STYLES
from planlock.study.report_files import Manifest, ReportFolder, basis, is_pointer


def has_report(folder: ReportFolder) -> bool:
    return any((folder.path / name).is_file() for names in formats.FILES.values() for name in names)


def check_report(folder: ReportFolder, history: History, run: Run) -> Judgement | None:
    """None where there is no report."""
    manifest = folder.manifest()
    names = {*itertools.chain(*formats.FILES.values()), *manifest.files}
    files = {name: content for name in sorted(names) if (content := folder.read(name)) is not None}
    pointers = [name for name, content in files.items() if is_pointer(content)]
    files = {name: content for name, content in files.items() if name not in pointers}
    texts = {name: formats.comparable(content) for name, content in files.items() if formats.text_form(name)}
    judgements = [_texts(folder, texts, manifest, history, run)] if texts else []
    judgements += _pictures(folder, files, manifest)
    if pointers:
        judgements.append(("unverifiable", f"Git LFS holds {listing(pointers)}. Fetch that with `git lfs pull`."))
    return checks.worst(judgements) if judgements else None


def _texts(folder: ReportFolder, texts: Mapping[str, str], manifest: Manifest, history: History, run: Run) -> Judgement:
    dossier = results.dossier_of(history, run)
    rendered = _rendered(dossier, texts, manifest)
    # A table's file is checked even where the manifest has lost it.
    unlisted = {name: content for name in rendered.keys() - texts.keys() if (content := folder.read(name))}
    texts = {**texts, **{name: formats.comparable(text) for name, text in unlisted.items() if not is_pointer(text)}}
    if history.unreadable and not texts.items() <= rendered.items():  # the damage may have come since
        dossier = results.dossier_of(History(history.by_hash.values()), run)
        rendered = _rendered(dossier, texts, manifest)
    if not (differing := [name for name, text in texts.items() if rendered.get(name) != text]):
        return "passed", f"The record renders to {listing(texts, 4)}."
    stale = manifest.basis not in ("", basis(history, run))
    cause = "Records came after it was rendered" if stale else "It was edited"
    # No report is older than its run, whatever its manifest says.
    older = run.release != RELEASE and manifest.release != RELEASE
    if not (older or precedes(RELEASE, manifest.release)):
        where = checks.first_edit(differing[0], texts[differing[0]], rendered.get(differing[0], ""))
        return "failed", f"{cause}: {where} Differing: {listing(differing)}."
    faults = list(itertools.islice(older_report.faults(texts, rendered, dossier), 10_000))
    corrections = [erratum for erratum in errata.since(run) if faults and erratum.counts(history, run)]
    if unexplained := [fault for fault in faults if not (corrections and fault.follows_counts)]:
        return "failed", f"{cause}: {unexplained[0].text}."
    if faults:
        named = errata.explanation(run, corrections)
        return "unverifiable", f"{faults[0].text}. {named} `planlock report` renders it anew."
    if not older:
        return "unverifiable", f"Its numbers are the record's. To check its words, use planlock {manifest.release}."
    return "passed", f"The numbers in {listing(texts, 4)} are the record's. Another release chose the words."


def _rendered(dossier: Dossier, texts: Mapping[str, str], manifest: Manifest) -> dict[str, str]:
    """Without the manifest that names its layout, in that which comes nearest to these texts."""
    forms = set(filter(None, map(formats.text_form, texts)))

    def laid_out(style: str, columns: int) -> dict[str, str]:
        files = formats.render(results_section(dossier, style, columns), dossier, forms, {})
        return {name: formats.comparable(content) for name, content in files.items()}

    layouts = [(manifest.style, manifest.columns)] if manifest.formats else itertools.product(STYLES, (1, 2))
    return max(itertools.starmap(laid_out, layouts), key=lambda rendered: len(rendered.items() & texts.items()))


def _pictures(folder: ReportFolder, files: Mapping[str, bytes], manifest: Manifest) -> Iterator[Judgement]:
    """Their bytes depend on the machine, so they are held to the hashes that were noted when they were drawn."""
    pictures = {name: content for name, content in files.items() if not formats.text_form(name)}
    changed = [name for name, content in pictures.items() if name in manifest.files and not manifest.has(name, content)]
    embedded = re.findall(formats.EMBEDDED, files.get("results.html", b"").decode(errors="replace"))
    drawn = {base64.b64encode(content).decode() for content in pictures.values()}
    if any(name.endswith(".png") for name in pictures) and not set(embedded) <= drawn:
        changed.append("a picture in results.html")
    if changed:
        yield "failed", f"Not what was rendered: {listing(changed)}. `planlock report --force` renders it anew."
    shown = {name for text in files.values() for name in re.findall(rb"figures/[\w-]+\.(?:png|pdf)", text)}
    present = [name.decode() for name in sorted(shown) if folder.read(name.decode()) is not None]
    if unlisted := [name for name in [*pictures, *present] if name not in manifest.files]:
        yield "unverifiable", f"{listing(unlisted)} cannot be checked: the folder's .rendered does not list it."
