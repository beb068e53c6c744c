"""Finding what to report on, and writing the page."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, UndefinedError

from peg_sdk.errors import InputError
from peg_sdk.files import write_whole
from peg_sdk.records.log.reader import RunLog
from peg_sdk.records.report.benchmark import describe_benchmark
from peg_sdk.records.report.parts import CSV_HEADING, Shift

SIGNATURE = b'<meta name="generator" content="peg-sdk">'


def write_report(source: Path | str, out: Path | str | None = None) -> Path:
    """Write one HTML page that needs no other file and no network; return its path.

    Args:
        source: A run log, a benchmark's JSON file, or a folder. One of several logs or insertions
            is a shift, whose parts also go into a CSV file beside the page. Any other folder stands
            for its one log, or its newest benchmark.
        out: Where to write; by default beside the source, ending in `.html`, or the folder's
            `shift.html`. Only an earlier report is ever replaced.

    Raises:
        InputError: There is nothing to report on, or the page cannot be written there.
    """
    source = Path(source).expanduser()
    try:
        shift = _shift_in(source)
        source = source if shift else _newest(source)
        usual = source / "shift.html" if shift else source.with_suffix(".html")
        out = usual if out is None else Path(out).expanduser()
        _require_ours(out, SIGNATURE)
        files = {out: _render(source, shift)}
        if shift:
            _require_ours(table := out.with_name(f"{out.stem}.csv"), CSV_HEADING.encode())
            files = {table: shift.to_csv()} | files
        out.parent.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            write_whole(path, text.encode(errors="replace"))  # A file name may be in no encoding.
    except OSError as error:
        raise InputError(f"cannot use {error.filename or out}: {error.strerror}") from error
    return out


def write_page(template: str, out: Path, **values: object) -> None:
    """Fill in a template. Only an earlier report is ever replaced.

    Raises:
        InputError: The page cannot be written there.
    """
    try:
        _require_ours(out, SIGNATURE)
    except OSError as error:
        raise InputError(f"cannot use {out}: {error.strerror}") from error
    write_whole(out, _templates().get_template(template).render(values).encode(errors="replace"))


def _shift_in(source: Path) -> Shift | None:
    logs = sorted(source.glob("*.mcap")) if source.is_dir() else []
    shift = Shift(logs)
    return shift if shift.logs and max(len(logs), len(shift.parts)) > 1 else None


def _require_ours(path: Path, signature: bytes) -> None:
    if path.exists():
        with path.open("rb") as earlier:
            if signature not in earlier.read(1024):
                raise InputError(f"{path} exists and is not a report; choose another with --out")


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


def _templates() -> Environment:
    return Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _render(source: Path, shift: Shift | None) -> str:
    templates = _templates()
    if shift:
        from peg_sdk.records.report.shift import describe_shift  # Matplotlib is slow to load.

        name = source.absolute().name
        return templates.get_template("shift.html").render(describe_shift(shift), name=name)
    if _is_json(source):
        try:
            values = describe_benchmark(source)
            return templates.get_template("benchmark.html").render(values, name=source.name)
        except (KeyError, TypeError, UndefinedError) as error:
            raise InputError(f"{source} is not as `peg-skill bench` wrote it ({error})") from error
    log = RunLog(source)
    from peg_sdk.records.report.run import describe_run

    return templates.get_template("run.html").render(describe_run(log), name=source.name)
