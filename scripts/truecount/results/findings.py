# SPDX-License-Identifier: GPL-2.0-only
"""Wrong results, grouped by cause and worst first, each with what it means for a user."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from truecount.results.model import NO_VERDICT, USES, Cause, Machine, Result

SEVERITIES = ("ordinary", "", "corner")
KINDS = ("fail", "known", "error", "waived")


def labels(uses: Collection[str]) -> str:
    return ", ".join(USES.get(use, use) for use in (*USES, *sorted(set(uses) - set(USES))) if use in uses)


def whom(uses: Collection[str], severity: str) -> str:
    how = "wrong numbers in ordinary use" if severity == "ordinary" else "only in a corner"
    return f"affects {labels(uses)}: {how}" if uses else ""


@dataclass(frozen=True)
class Finding:
    """`name` is a known bug, a waiver, a missing commit, or else the cases' file."""

    name: str
    kind: str
    cause: Cause | None
    results: list[Result]
    vendor: str = ""

    @property
    def affects(self) -> list[str]:
        if self.cause and self.cause.affects:
            return list(self.cause.affects)
        return list(dict.fromkeys(use for result in self.results for use in result.affects))

    @property
    def severity(self) -> str:
        if self.cause and self.cause.severity in ("ordinary", "corner"):
            return self.cause.severity
        said = {result.severity for result in self.results}
        return "ordinary" if "ordinary" in said else "corner" if "corner" in said else ""

    @property
    def title(self) -> str:
        cause = self.cause
        if cause is None:
            return f"no verdict on {self.name}" if self.kind == "error" else self._subject or self.name
        if not cause.waiver:
            return f"known bug {self.name}" if cause.applies else f"like the known bug {self.name}, of other kernels"
        if not cause.applies:
            return f"the waiver {self.name} expired on {cause.expires}"
        return f"waiver {self.name}" + (f", until {cause.expires}" if cause.expires else "")

    @property
    def _subject(self) -> str:
        if not (suspects := self.results[0].suspects):
            return ""
        return f"like the bug that {self.name} fixed" if suspects[0].in_kernel else f"the bug that {self.name} fixes"

    @property
    def whom(self) -> str:
        return "" if self.kind == "error" else whom(self.affects, self.severity)

    @property
    def effect(self) -> str:
        first, cause = self.results[0], self.cause
        if cause and (cause.effect or not cause.waiver):
            return cause.effect or cause.cause
        if self.kind == "error":
            return "the machine went down" if first.outcome == "lost" else ""
        if all(result.tool_is_wrong for result in self.results):
            return f"the perf tool is wrong, and not the kernel, in this claim: {first.claim}"
        return first.claim and f"users cannot rely on this claim: {first.claim}"

    @property
    def workaround(self) -> str:
        return self.cause.workaround if self.cause else ""

    @property
    def fix(self) -> str:
        lacking = (str(guard) for guard in self.results[0].suspects if not guard.in_kernel)
        return (self.cause and self.cause.fix) or "; ".join(lacking)

    @property
    def lines(self) -> list[str]:
        """What to print under the title."""
        cause = self.cause
        vendor = "this kernel's vendor" if self.vendor == "unknown" else self.vendor
        told = {
            "why": cause.cause if cause and cause.waiver else "",
            "effect": self.effect,
            "workaround": self.workaround,
            "upstream fix" if cause and cause.fix else "probable fix": (
                f"{self.fix}: ask {vendor} for it" if self.fix and vendor else self.fix
            ),
        }
        lines = [self.whom, *(text and f"{key}: {text}" for key, text in told.items())]
        if not self.fix:
            lines += [guard.hint for guard in self.results[0].suspects]
        return [line for line in lines if line]


def _cause(result: Result) -> Cause | None:
    if result.outcome == "fail":
        return result.cause(next((check.like for check in result.failed_checks if not check.known), ""))
    applying = [cause for cause in result.causes if cause.applies and result.outcome == "known"]
    applying.sort(key=lambda cause: cause.waiver)
    return applying[0] if applying else None


def _key(result: Result) -> tuple[str, str]:
    """As harness/output/finding.c groups them."""
    kind = "error" if result.outcome in NO_VERDICT else "waived" if result.waived else result.outcome
    if cause := _cause(result):
        return cause.name, kind
    if result.suspects:
        return result.suspects[0].commit, kind
    parts = ".".join(result.id.split(".")[: 3 if kind == "error" else 2])
    return parts + (" in company" if ".company_" in result.id else ""), kind


def _gravity(finding: Finding) -> tuple[bool, bool, int, int, int, str]:
    went_down = any(result.outcome == "lost" for result in finding.results)
    severity, kind = SEVERITIES.index(finding.severity), KINDS.index(finding.kind)
    return not went_down, finding.kind in ("error", "waived"), severity, kind, -len(finding.results), finding.name


def findings(results: Iterable[Result], machine: Machine | None = None) -> list[Finding]:
    """Passes and skips are left out. With the machine, a finding names the vendor to ask for its fix."""
    groups = defaultdict(list)
    for result in results:
        if result.outcome not in ("pass", "skip"):
            groups[_key(result)].append(result)
    vendor = machine.kernel_vendor if machine else ""
    found = (Finding(name, kind, _cause(group[0]), group, vendor) for (name, kind), group in groups.items())
    return sorted(found, key=_gravity)
