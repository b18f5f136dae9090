# SPDX-License-Identifier: GPL-2.0-only
"""A judged case as plain text, for JUnit and pytest. Some CI systems show nothing else, so the numbers are in it."""

from truecount.results import Case, Check, KnownBug, Result, Waiver
from truecount.results.findings import findings
from truecount.text import one_line, printable


def derivation(check: Check) -> str:
    """Where a bound comes from, if a rule gave it."""
    if check.rule in ("", "exact"):
        return ""
    parts = [] if check.derived is None else [f"derived {check.derived}"]
    parts += [f"{name} {count}" for name, count in check.noise.items() if count]
    rule = f"rule {check.rule}{' (provisional)' if check.provisional else ''}"
    return ", ".join([*parts, rule]) + (f": {check.why}" if check.why else "")


def outcome_of(case: Case) -> str:
    """A results file calls a waived failure known."""
    waived = case.outcome == "known" and all(result.waived or result.outcome != "known" for result in case.repeats)
    return "waived" if waived else case.outcome


def noun_of(result: Result, bug: KnownBug) -> str:
    return "waiver" if (cause := result.cause(bug.name)) and cause.waiver else "known bug"


def waiver_state(waiver: Waiver) -> str:
    if waiver.state == "expired":
        return f"expired on {waiver.expires}"
    if waiver.state == "elsewhere":
        return "for another kernel or CPU"
    return f"until {waiver.expires}" if waiver.expires else "with no end"


def headline(case: Case) -> str:
    result = case.worst
    why = result.reason or "; ".join(map(str, result.failed_checks)) or result.outcome
    return one_line(why + (f" ({case.rate})" if case.rate else ""))


def describe(case: Case) -> str:
    result = case.worst
    lines = [f"{case.id}: {result.outcome}" + ("" if result.outcome == "pass" else f": {headline(case)}")]
    if result.claim:
        lines.append(f"claim: {result.claim}")
    for check in sorted(result.checks, key=lambda check: check.ok):
        lines.append(f"held    {check}" if check.ok else f"FAILED  {check}" + (check.where and f" ({check.where})"))
        if not check.ok and derivation(check):
            lines.append(f"        {derivation(check)}")
    lines += [f"measured {name}: {value}" for name, value in result.measurements.items()]
    lines += [f"note: {note}" for note in result.notes]
    lines += [f"{noun_of(result, bug)} {bug.name}: {bug.cause}" for bug in result.known]
    if result.outcome in ("fail", "known"):
        (found,) = findings([result])
        if found.cause and not found.cause.applies:
            lines.append(found.title)
        # The others repeat what is here.
        lines += [line for line in found.lines if line.startswith(("affects", "workaround", "upstream fix"))]
        lines += [f"effect: {found.cause.effect}"] if found.cause and found.cause.effect else []
    lines += [guard.hint for guard in result.suspects]
    if result.log:
        lines += ["log:", result.log.rstrip()]
    return printable("\n".join(lines))


def properties(case: Case) -> list[tuple[str, str]]:
    """The figures as names and values, for a program to read."""
    pairs = [("outcome", case.outcome), ("hardware", str(case.worst.hardware).lower())]
    for check in case.worst.checks:
        pairs += [(f"{check.name}.{end}", str(getattr(check, end))) for end in ("seen", "low", "high")]
    pairs += [(name, str(value)) for name, value in case.worst.measurements.items()]
    return [(one_line(name), value) for name, value in pairs]
