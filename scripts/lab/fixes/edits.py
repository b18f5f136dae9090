# SPDX-License-Identifier: GPL-2.0-only
"""Place the fixes' hunks in the source, apply them, and write them as diffs that apply in any order."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from lab.fixes.catalog import Fix, Hunk
from truecount.errors import UsageError
from truecount.guest.source_edits import function_bodies

CONTEXT_LINES = 3


class Edit(NamedTuple):
    """Replaces the lines from `start` to before `end`, counted from 0."""

    file: str
    start: int
    end: int
    lines: tuple[str, ...]


def _place(source: str, hunk: Hunk) -> int:
    lines = source.splitlines()
    wanted = [line[1:] for line in hunk.lines if line[0] != "+"]
    spans = list(function_bodies(source, hunk.function)) if hunk.function else [(0, len(source))]
    places = [
        number
        for start, end in spans
        for number in range(source.count("\n", 0, start), source.count("\n", 0, end) + 1)
        if lines[number : number + len(wanted)] == wanted
    ]
    if len(places) != 1:
        raise ValueError(f"'{wanted[0].strip()}' stands {len(places)} times in {hunk.function or hunk.file}")
    return places[0]


def edits_of(fix: Fix, pristine: Callable[[str], str]) -> list[Edit]:
    edits = []
    for hunk in fix.hunks:
        try:
            at = _place(pristine(hunk.file), hunk)
        except ValueError as error:
            raise UsageError(f"the fix {fix.name} does not fit this source: {error}, and must stand once") from None
        for is_context, group in groupby(hunk.lines, lambda line: line[0] == " "):
            run = list(group)
            end = at + sum(line[0] != "+" for line in run)
            if not is_context:
                edits.append(Edit(hunk.file, at, end, tuple(line[1:] for line in run if line[0] == "+")))
            at = end
    return edits


def applied(edits: Iterable[Edit], pristine: Callable[[str], str]) -> dict[str, str]:
    """Return the new text of each file that changes."""
    changed = {}
    for file, group in groupby(sorted(edits, reverse=True), lambda edit: edit.file):
        lines = pristine(file).splitlines()
        untouched = len(lines)
        for edit in group:
            if edit.end > untouched:
                raise UsageError(f"two fixes change line {edit.end} of {file}")
            lines[edit.start : edit.end] = edit.lines
            untouched = edit.start
        changed[file] = "\n".join(lines) + "\n"
    return changed


def _hunks(lines: list[str], edits: list[Edit], others: list[Edit]) -> Iterable[tuple[int, int, list[Edit]]]:
    """Yield the stretch of each hunk, and its edits. The context stops short of what other patches change."""
    first, last, within = 0, -1, list[Edit]()
    for edit in edits:
        start = max(0, edit.start - CONTEXT_LINES, *(other.end for other in others if other.end <= edit.start))
        # What others insert at this same place lands above it.
        below = (other.start for other in others if other.end > edit.start)
        end = min(len(lines), edit.end + CONTEXT_LINES, *below)
        # git takes a hunk with no context below it for the end of the file.
        if end == edit.end < len(lines):
            raise UsageError(f"another fix changes the line after {end} of {edit.file}: leave one between them")
        if start > last:
            if within:
                yield first, last, within
            first, within = start, []
        last = end
        within.append(edit)
    yield first, last, within


def diff(edits: Iterable[Edit], others: Sequence[Edit], pristine: Callable[[str], str]) -> str:
    """Return a diff of these edits that applies with or without any of the others."""
    out = []
    for file, group in groupby(sorted(edits), lambda edit: edit.file):
        lines, shift = pristine(file).splitlines(), 0
        out += [f"diff --git a/{file} b/{file}", f"--- a/{file}", f"+++ b/{file}"]
        for first, last, within in _hunks(lines, list(group), [other for other in others if other.file == file]):
            body, at = [], first
            for edit in within:
                body += [f" {line}" for line in lines[at : edit.start]]
                body += [f"-{line}" for line in lines[edit.start : edit.end]] + [f"+{line}" for line in edit.lines]
                at = edit.end
            body += [f" {line}" for line in lines[at:last]]
            size = sum(line[0] != "-" for line in body)
            heading = next((line[:80] for line in reversed(lines[:first]) if line[:1].isalpha() and "(" in line), "")
            out += [f"@@ -{first + 1},{last - first} +{first + shift + 1},{size} @@ {heading}".rstrip(), *body]
            shift += size - (last - first)
    return "\n".join(out) + "\n"


def new_file(file: str, text: str) -> str:
    lines = text.splitlines()
    head = [f"diff --git a/{file} b/{file}", "new file mode 100644", "--- /dev/null", f"+++ b/{file}"]
    return "\n".join([*head, f"@@ -0,0 +1,{len(lines)} @@", *(f"+{line}" for line in lines)]) + "\n"
