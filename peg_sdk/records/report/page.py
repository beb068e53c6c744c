"""Finding what to report on, and writing the page."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError

from peg_sdk.errors import InputError
from peg_sdk.files import write_whole
from peg_sdk.records.log.reader import RunLog
from peg_sdk.records.report.benchmark import describe_benchmark

SIGNATURE = b'<meta name="generator" content="peg-sdk">'


def write_report(source: Path | str, out: Path | str | None = None) -> Path:
    """Write one HTML page that needs no other file and no network; return its path.

    Args:
        source: A run log, a benchmark's JSON file, or a folder, whose newest such file is taken.
        out: Where to write; by default beside the source, ending in `.html`. Only an earlier
            report is ever replaced.

    Raises:
        InputError: There is nothing to report on, or the page cannot be written there.
    """
    source = _newest(Path(source).expanduser())
    out = source.with_suffix(".html") if out is None else Path(out).expanduser()
    try:
        if out.exists():
            with out.open("rb") as earlier:
                if SIGNATURE not in earlier.read(1024):
                    raise InputError(f"{out} exists and is not a report; choose another with --out")
        page = _render(source)
        out.parent.mkdir(parents=True, exist_ok=True)
        write_whole(out, page.encode(errors="replace"))  # A file name may be in no encoding.
    except OSError as error:
        raise InputError(f"cannot use {error.filename or out}: {error.strerror}") from error
    return out


def _newest(source: Path) -> Path:
    if source.is_file():
        return source
    if not source.is_dir():
        raise InputError(f"there is no file or folder {source}")
    files = list(source.glob("*.mcap")) or list(source.glob("*.json"))
    if not files:
        raise InputError(
            f"{source} holds no run log (.mcap) or benchmark (.json); `peg-skill run --record` "
            "and `peg-skill bench --out` write them"
        )
    return max(files, key=lambda file: file.stat().st_mtime_ns)


def _is_json(source: Path) -> bool:
    with source.open("rb") as file:
        return source.suffix == ".json" or file.read(1) == b"{"


def _render(source: Path) -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    if _is_json(source):
        try:
            values = describe_benchmark(source)
            return templates.get_template("benchmark.html").render(values, name=source.name)
        except (KeyError, TypeError, UndefinedError) as error:
            raise InputError(f"{source} is not as `peg-skill bench` wrote it ({error})") from error
    log = RunLog(source)
    from peg_sdk.records.report.run import describe_run  # Matplotlib is slow to load.

    return templates.get_template("run.html").render(describe_run(log), name=source.name)
