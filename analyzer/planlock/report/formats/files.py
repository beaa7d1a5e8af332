"""Which files each format of a report has."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from planlock.history.results import Dossier
from planlock.report import values
from planlock.report.document import Block, Document
from planlock.report.formats import latex
from planlock.report.formats.documents import template, whole_document
from planlock.report.formats.for_programs import comparisons_csv, value_files
from planlock.report.text import Rich

FILES = {
    "md": ("results.md", "appendix.md"),
    "tex": ("results.tex", "standalone.tex", "numbers.tex", "appendix.tex"),
    "html": ("results.html",),
    "docx": ("results.docx",),
    "csv": ("comparisons.csv",),
    "json": ("results.json",),
    "values": ("values.json", "_variables.yml"),
}
TABLES = "tables"
DEFAULT, DOCUMENTS = ("md", "tex", "values"), ("md", "tex", "html", "docx")
PICTURES = {"md": "png", "html": "png", "docx": "png", "tex": "pdf"}
EMBEDDED = r'(?<=src="data:image/png;base64,)[A-Za-z0-9+/=]*'


def figure_files(document: Document, forms: Iterable[str]) -> list[str]:
    kinds = sorted({PICTURES[form] for form in forms if form in PICTURES})
    return [f"figures/{figure.name}.{kind}" for figure in document.figures for kind in kinds]


def _parts(document: Document, form: str) -> dict[str, str]:
    """The section, its appendix, and each table, which a paper may take alone."""
    parts = {"results": document}
    if document.appendix:
        parts["appendix"] = document.appendix
    for name, tables in document.named_tables.items():
        alone: list[Block] = [replace(table, number="") for table in tables]
        parts[f"{TABLES}/{name}"] = replace(document, title="", blocks=alone, appendix=None)
    return {f"{name}.{form}": template(f"document.{form}").render(document=part) for name, part in parts.items()}


def _latex(document: Document, cited: Mapping[str, Rich]) -> dict[str, str]:
    body = "\\input{results}\n\\clearpage\n\\section*{Appendix}\n\\input{appendix}\n"
    macros = [(key, latex.inline(value)) for key, value in cited.items()]
    return _parts(document, "tex") | {
        "standalone.tex": template("standalone.tex").render(document=document, body=body),
        "numbers.tex": template("numbers.tex").render(macros=macros, banner=document.banner),
    }


def render(
    document: Document, dossier: Dossier, forms: Collection[str], pictures: Mapping[str, bytes]
) -> dict[str, bytes]:
    """Every file of these formats, by name."""
    texts: dict[str, str] = {}
    files = dict(pictures)
    cited = values.of(dossier, document.style) if {"tex", "values"}.intersection(forms) else {}
    for form in forms:
        match form:
            case "md":
                texts |= _parts(document, form)
            case "tex":
                texts |= _latex(document, cited)
            case "values":
                texts |= value_files(cited, document.banner)
            case "csv":
                texts[FILES[form][0]] = comparisons_csv(dossier.results)
            case "json":
                texts[FILES[form][0]] = dossier.results.model_dump_json(indent=1) + "\n"
            case _:
                files[FILES[form][0]] = whole_document(document, form, pictures)
    return {name: text.encode() for name, text in texts.items()} | files


def text_form(name: str) -> str | None:
    """The format that renders a text file of this name."""
    if table := re.fullmatch(rf"{TABLES}/[^/]+\.(md|tex)", name):
        return table[1]
    return next((form for form, names in FILES.items() if name in names and form != "docx"), None)


def comparable(content: bytes) -> str:
    """A file without what the plan's records do not decide: line ends, embedded pictures, and other studies."""
    text = content.decode(errors="replace").replace("\r\n", "\n")
    text = re.sub(r'"elsewhere": \d+', '"elsewhere": ', text)
    return (re.sub(EMBEDDED, "", text) if "base64," in text else text).rstrip()
