"""A document as Markdown, LaTeX, HTML or Word."""

import base64
import io
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from planlock.core.errors import MissingExtraError, PlanlockError
from planlock.report.document import Document
from planlock.report.formats import latex, latex_tables
from planlock.report.formats.inline import inline_html, inline_markdown
from planlock.report.text import plain

COMPACT = re.compile(rb'(w:styleId="Compact".*?)(?=</w:style>)', re.DOTALL)
NINE_POINTS = rb'\1<w:rPr><w:sz w:val="18"/></w:rPr>'


@cache
def template(name: str) -> Any:
    import jinja2

    # LaTeX is full of braces, so its templates use other marks.
    marks: dict[str, Any] = {
        "block_start_string": "<%",
        "block_end_string": "%>",
        "variable_start_string": "<<",
        "variable_end_string": ">>",
        "comment_start_string": "<#",
        "comment_end_string": "#>",
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("planlock.report"),
        autoescape=".html" in name,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(marks if ".tex" in name else {}),
    )
    environment.filters |= {"md": inline_markdown, "html": inline_html, "tex": latex.inline, "plain": plain}
    return environment.get_template(f"{name}.jinja", globals={"latex": latex, "layout": latex_tables.layout})


def markdown(document: Document) -> str:
    return str(template("document.md").render(document=document))


def whole_document(document: Document, form: str, pictures: Mapping[str, bytes]) -> bytes:
    """In one file, with its appendix."""
    whole = document.in_one()
    if form == "md":
        return markdown(whole).encode()
    if form == "tex":
        return str(
            template("standalone.tex").render(document=whole, body=template("document.tex").render(document=whole))
        ).encode()
    images = {name: base64.b64encode(content).decode() for name, content in pictures.items() if name.endswith(".png")}
    shares = latex_tables.shares if form == "docx" else None
    page = str(template("document.html").render(document=whole, images=images, shares=shares)).encode()
    return page if form == "html" else _word(page)


def _word(page: bytes) -> bytes:
    if not (pandoc := shutil.which("pandoc")):
        raise MissingExtraError(
            "A Word file needs pandoc, which is not on the PATH. Install it (apt install pandoc, or brew "
            "install pandoc)."
        )
    with tempfile.TemporaryDirectory() as folder:
        target = Path(folder, "out.docx")
        steady = os.environ | {"SOURCE_DATE_EPOCH": "315532800"}  # so that its bytes repeat
        command = [pandoc, "--from", "html", "--metadata", "title=", "--output", str(target)]
        done = subprocess.run(command, input=page, capture_output=True, env=steady, check=False)
        if done.returncode:
            raise PlanlockError(f"pandoc could not write the Word file: {done.stderr.decode(errors='replace').strip()}")
        return _with_smaller_tables(target)


def _with_smaller_tables(document: Path) -> bytes:
    """Pandoc sets cells in its style Compact, at the size of the text, where wide tables break their numbers."""
    smaller = io.BytesIO()
    with zipfile.ZipFile(document) as source, zipfile.ZipFile(smaller, "w") as target:
        for member in source.infolist():
            content = source.read(member)
            target.writestr(member, COMPACT.sub(NINE_POINTS, content) if "styles" in member.filename else content)
    return smaller.getvalue()
