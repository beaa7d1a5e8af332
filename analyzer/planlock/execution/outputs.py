"""What a job of `collect` wrote."""

from pathlib import Path

from planlock.core.digest import digest, text_digest


def output_hash(path: Path) -> str | None:
    """The hash of a job's file, or of its folder where the format reads folders. None where it holds nothing."""
    if path.is_dir():
        inside = {}
        for file in path.rglob("[!.]*"):
            if file.is_file() and (file_hash := output_hash(file)):
                inside[file.relative_to(path).as_posix()] = file_hash
        return digest(inside) if inside else None
    if not path.is_file():
        return None
    content = path.read_bytes()
    return text_digest(content) if content else None
