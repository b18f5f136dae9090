# SPDX-License-Identifier: GPL-2.0-only
"""The one reader of results files. It takes a file that a crash cut off, and refuses a damaged one by its line."""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, TextIO, TypeVar, cast

from truecount.errors import UsageError
from truecount.results.model import (
    NO_LOW,
    OUTCOMES,
    Case,
    Cause,
    Check,
    Guard,
    Json,
    KnownBug,
    Machine,
    Result,
    Run,
    Waiver,
)
from truecount.versions import version_key

FORMAT = 1
MAX_LINE = 16 << 20
MAX_FILE = 1 << 30

T = TypeVar("T")


class _BadLine(Exception):
    pass


_KINDS = {str: "text", int: "an integer", bool: "true or false", list: "a list", dict: "an object"}


def _typed(value: object, kind: type[T], name: str) -> T:
    if type(value) is not kind:
        raise _BadLine(f'"{name}" must be {_KINDS[kind]}')
    if isinstance(value, int) and not NO_LOW <= value < 2**64:
        raise _BadLine(f'"{name}" does not fit in 64 bits')
    return value


def _need(line: Json, key: str, kind: type[T]) -> T:
    if key not in line:
        raise _BadLine(f'"{key}" is missing')
    return _typed(line[key], kind, key)


def _get(line: Json, key: str, default: T) -> T:
    value = line.get(key)
    return default if value is None else _typed(value, type(default), key)


def _each(line: Json, key: str, kind: type[T]) -> list[T]:
    items: list[object] = _get(line, key, [])
    return [_typed(item, kind, f"{key}[]") for item in items]


def _object(line: Json, key: str) -> Json:
    empty: dict[str, Any] = {}
    return _get(line, key, empty)


def _numbers(line: Json, key: str) -> dict[str, int]:
    return {name: number for name, number in _object(line, key).items() if isinstance(number, int)}


def _seconds(line: Json) -> float:
    value = line.get("seconds") or 0
    if not isinstance(value, (int, float)) or not 0 <= value < 2**32:
        raise _BadLine('"seconds" must be a length of time')
    return float(value)


@cache
def _plain_fields(kind: type) -> dict[str, type[object]]:
    return {field.name: type(field.default) for field in fields(kind) if isinstance(field.default, (str, int))}


def _with_plain_fields(kind: type[T], line: Json, **given: object) -> T:
    """Make a dataclass. A field whose default is a text, a number or a flag comes from the key of its name."""
    types = _plain_fields(cast(Any, kind))
    plain = {key: _typed(value, types[key], key) for key, value in line.items() if key in types and value is not None}
    return kind(**plain | given)


def _check(line: Json) -> Check:
    seen, low, high = (_need(line, key, int) for key in ("seen", "low", "high"))
    return _with_plain_fields(
        Check,
        line,
        name=_need(line, "name", str),
        seen=seen,
        low=low,
        high=high,
        ok=_get(line, "ok", low <= seen <= high),
        derived=None if line.get("derived") is None else _need(line, "derived", int),
        noise=_numbers(line, "noise"),
        counters=max(_get(line, "counters", 1), 1),
        slack=_numbers(line, "slack"),
    )


def read_cause(line: Json) -> Cause:
    return _with_plain_fields(Cause, line, name=_need(line, "name", str), affects=tuple(_each(line, "affects", str)))


def _guard(line: Json, kernel: str) -> Guard:
    fixed = _get(line, "fixed", "")
    in_kernel = bool(fixed and kernel) and version_key(kernel) >= version_key(fixed)
    return _with_plain_fields(Guard, line, commit=_need(line, "commit", str), in_kernel=in_kernel)


def _result(line: Json, kernel: str) -> Result:
    outcome = _need(line, "outcome", str)
    if outcome not in OUTCOMES:
        raise _BadLine(f"the outcome {outcome[:40]!r} is none of {', '.join(OUTCOMES)}")
    known = tuple(KnownBug(_need(k, "name", str), _get(k, "cause", "")) for k in _each(line, "known", dict))
    return _with_plain_fields(
        Result,
        line,
        id=_need(line, "id", str),
        outcome=outcome,
        seconds=_seconds(line),
        needs=tuple(_each(line, "needs", str)),
        checks=tuple(map(_check, _each(line, "checks", dict))),
        measurements={_need(m, "name", str): _need(m, "value", int) for m in _each(line, "measurements", dict)},
        notes=tuple(_each(line, "notes", str)),
        guards=tuple(_guard(guard, kernel) for guard in _each(line, "guards", dict)),
        known=known,
        affects=tuple(_each(line, "affects", str)),
        causes=tuple(map(read_cause, _each(line, "causes", dict))) or tuple(Cause(k.name, k.cause) for k in known),
    )


def _machine(line: Json) -> Machine:
    sysctls = {name: str(value) for name, value in _object(line, "sysctls").items()}
    return _with_plain_fields(Machine, line, sysctls=sysctls)


class _Reader:
    """Takes the lines of a file one at a time."""

    def __init__(self, path: Path, first: Json) -> None:
        version = first.get("format")
        if type(version) is int and version > FORMAT:
            raise _BadLine(f"results format {version} is newer than format {FORMAT}, which this truecount reads")
        if type(version) is not int or version != FORMAT or "machine" not in first:
            raise _BadLine('not a truecount results file: the first line must have "format": 1 and "machine"')
        self.path = path
        self.suite = _get(first, "suite", "")
        self.started = _get(first, "started", "")
        self.options = _object(first, "options")
        self.machine = _machine(_object(first, "machine"))
        self.plan = tuple(_each(first, "plan", str))
        self.excluded = tuple(_each(first, "excluded", str))
        waivers = _each(first, "waivers", dict)
        self.waivers = tuple(_with_plain_fields(Waiver, w, name=_need(w, "name", str)) for w in waivers)
        self.cases: dict[str, Case] = {}
        self.running: Result | None = None
        self.complete = False
        self.exit: int | None = None
        self.seconds = 0.0

    def take(self, line: Json) -> None:
        if "format" in line and "machine" in line:
            raise _BadLine("a second run starts here; keep each run in a file of its own")
        if self.exit is not None and line.keys() & {"start", "outcome", "complete"}:
            raise _BadLine("the run has already ended")
        if "outcome" in line or ("id" in line and "checks" in line):
            result = _result(line, self.machine.kernel)
            if self.running and self.running.id == result.id:
                self.running = None
            self._add(result)
        elif "start" in line:
            self._lose()
            reason = "the case started and never ended"
            self.running = Result(_need(line, "start", str), "lost", _get(line, "repeat", 1), reason=reason)
        elif "complete" in line:
            self.complete = _need(line, "complete", bool)
            self.exit = _get(line, "exit", 0)
            self.seconds = _seconds(line)

    def _add(self, result: Result) -> None:
        self.cases.setdefault(result.id, Case(result.id, [])).repeats.append(result)

    def _lose(self) -> None:
        if self.running:
            self._add(self.running)
        self.running = None

    def finish(self) -> Run:
        self._lose()
        complete = self.complete and all(case_id in self.cases for case_id in self.plan)
        head = (self.path, self.suite, self.started, self.options, self.machine, self.plan)
        return Run(*head, self.cases, complete, self.exit, self.seconds, self.waivers, self.excluded)


def _decode(text: str) -> Json | None:
    try:
        line = json.loads(text, strict=False)
        if "\\ud" in text or "\\uD" in text:
            # Half of a surrogate pair is valid JSON, and cannot be printed.
            line = json.loads(json.dumps(line, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return line if isinstance(line, dict) else None


def parse(lines: Iterable[str], path: Path, first_line: bool = False) -> Run:
    """Read the lines of a results file. `path` names it in errors."""
    reader = None
    damaged = number = 0
    try:
        for number, raw in enumerate(lines, 1):
            if len(raw) > MAX_LINE:
                raise _BadLine(f"not a truecount results file: the line is longer than {MAX_LINE >> 20} MiB")
            # After a loss of power, the end of a file can read as zeros.
            text = raw.strip("\ufeff\0\x1a \t\r\n")
            if not text:
                continue
            if damaged:
                number = damaged
                raise _BadLine("damaged: not a JSON object, and not the last line")
            line = _decode(text)
            if reader is None:
                if line is None and text.startswith('{"format"'):
                    raise _BadLine("cut off or damaged in its first line, so it holds no result")
                if line is None:
                    raise _BadLine("not a truecount results file (make one with 'truecount run --results FILE')")
                reader = _Reader(path, line)
                if first_line:
                    break
            elif line is not None:
                reader.take(line)
            elif reader.exit is not None:
                raise _BadLine("stray text after the end of the run")
            else:
                damaged = number
    except _BadLine as bad:
        raise UsageError(f"{path}:{number}: {bad}") from None
    if reader is None:
        raise UsageError(f"{path}:1: the file is empty")
    return reader.finish()


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    size = 0
    while line := file.readline(MAX_LINE + 1):
        size += len(line)
        if size > MAX_FILE:
            raise UsageError(f"{path}: larger than {MAX_FILE >> 20} MiB, the limit for a results file")
        yield line


def read(path: Path | str, first_line: bool = False) -> Run:
    """Read a results file as far as it goes. Raises UsageError, with the file and line, if it is not one."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE:
            raise UsageError(f"{path}: larger than {MAX_FILE >> 20} MiB, the limit for a results file")
        with io.BufferedReader(io.FileIO(path)) as file:
            wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8", errors="replace")
            return parse(_lines(text, path), path, first_line)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
