# SPDX-License-Identifier: GPL-2.0-only
"""An overview as a Markdown job summary."""

import sys
from collections import Counter
from collections.abc import Iterator

from truecount.report.case_text import headline, outcome_of, waiver_state
from truecount.report.causes import by_missing_need
from truecount.report.column import Column
from truecount.report.overview import Overview
from truecount.results import NO_VERDICT, RED, Run
from truecount.text import markdown, markdown_table, plural

# GitHub drops a summary of more than 1 MiB, so tables and cells are cut well short of that.
MAX_ROWS = 60
MAX_CELL = 400


def _table(title: str, head: list[str], rows: list[list[str]]) -> list[str]:
    if not rows:
        return []
    shown = ([cell if len(cell) <= MAX_CELL else cell[:MAX_CELL] + "…" for cell in row] for row in rows[:MAX_ROWS])
    more = [f"And {len(rows) - MAX_ROWS} more; the HTML report has them all.", ""] if len(rows) > MAX_ROWS else []
    return [f"### {title}", "", *markdown_table(head, shown), *more]


def _runs(overview: Overview) -> list[list[str]]:
    rows = [[name, "", *[""] * 5, f"no results: {why}"] for name, why in overview.missing.items()]
    for column in sorted(overview.current, key=lambda column: not column.status):
        counts = column.counts
        no_verdict = sum(counts[outcome] for outcome in NO_VERDICT)
        numbers = (counts["pass"], counts["fail"], counts["known"] + counts["waived"], counts["skip"], no_verdict)
        status = (column.status or "clean") + ("" if column.tested_hardware else "; no hardware counter was tested")
        rows.append([column.label, column.head.machine.kernel, *map(str, numbers), status])
    return rows


def _cases(overview: Overview, outcomes: tuple[str, ...]) -> list[list[str]]:
    rows = []
    missing = by_missing_need(problem.case for problem in overview.problems)
    unable = {id(case) for cases in missing.values() for case in cases}
    for problem in overview.problems:
        case = problem.case
        if case.outcome in outcomes and id(case) not in unable:
            causes = [f"{bug.name}: {bug.cause}" for bug in case.worst.known]
            causes += [guard.hint for guard in case.worst.suspects]
            where = ", ".join(column.label for column in problem.columns)
            rows.append([case.id, outcome_of(case), where, headline(case), "; ".join(causes)])
    return rows


def _causes(overview: Overview) -> list[list[str]]:
    wrong = (group for group in overview.causes if group.standing == "wrong")
    return [[group.title, "; ".join(group.lines), ", ".join(group.ids)] for group in wrong]


def _steps(overview: Overview) -> list[list[str]]:
    """Of a machine's nights, those on which something changed, the latest first."""
    return [
        [step.old.label, step.new.label, step.verdict, "; ".join(f"{d.what} {d.old} → {d.new}" for d in step.setup)]
        for history in overview.histories
        for step in (history.steps[::-1] if history.dated else history.steps)
        if step.eventful or not history.dated
    ]


def _outliers(overview: Overview) -> list[list[str]]:
    return [
        [
            outlier.column.label,
            f"{plural(len(outlier.cases), 'case')}: "
            + ", ".join(f"{case.what} ({case.new}, not {case.old})" for case in outlier.cases[:3]),
            ", ".join(f"{fact.what} {fact.new}, not {fact.old}" for fact in outlier.setup),
        ]
        for peers in overview.peers
        for outlier in peers.outliers
    ]


class Summary:
    def __init__(self) -> None:
        self._skips: dict[Column, Counter[str]] = {}

    def add(self, column: Column, run: Run) -> None:
        self._skips[column] = Counter(sys.intern(c.worst.reason) for c in run.cases.values() if c.outcome == "skip")

    def render(self, overview: Overview) -> Iterator[str]:
        skips: Counter[str] = Counter()
        for column in overview.current:
            skips.update(self._skips[column])
        head = ["case", "outcome", "where", "what was seen", "probable cause"]
        changes = "History" if any(h.dated and h.steps for h in overview.histories) else "From kernel to kernel"
        lines = [
            f"## truecount: {markdown(overview.headline)}",
            "",
            *_table("What is wrong, worst first", ["cause", "what it means", "cases"], _causes(overview)),
            *_table(
                "Waivers", ["waiver", "why", "state"], [[w.name, w.why, waiver_state(w)] for w in overview.waivers]
            ),
            *_table(
                "Runs", ["run", "kernel", "pass", "fail", "known", "skip", "no verdict", "status"], _runs(overview)
            ),
            *_table(changes, ["from", "to", "verdict", "what else changed"], _steps(overview)),
            *_table("Machines that differ from their peers", ["machine", "differs in", "set-up"], _outliers(overview)),
            *_table("Failures and errors", head, _cases(overview, RED)),
            *_table("Known kernel bugs", head, _cases(overview, ("known",))),
            *_table("Skipped", ["times", "why"], [[str(count), why] for why, count in skips.most_common()]),
        ]
        yield "\n".join(lines)
