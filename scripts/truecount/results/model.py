# SPDX-License-Identifier: GPL-2.0-only
"""What a results file holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

NO_LOW = -(2**63)
NO_HIGH = 2**63 - 1

OUTCOMES = ("pass", "fail", "known", "skip", "error", "timeout", "lost")
# The outcome of a repeated case is the first of these that any repeat had. A verdict outranks the lack of one.
WORST_FIRST = ("fail", "lost", "timeout", "error", "known", "pass", "skip")
NO_VERDICT = ("error", "timeout", "lost")
RED = ("fail", *NO_VERDICT)

USES = {
    "stat": "perf stat",
    "record": "perf record",
    "self": "self-monitoring (PAPI, benchmark libraries)",
    "rr": "record and replay (rr)",
    "cgroup": "cgroup monitoring",
    "bpf": "BPF tools",
}

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Check:
    name: str
    seen: int
    low: int
    high: int
    ok: bool
    where: str = ""
    rule: str = ""
    why: str = ""
    derived: int | None = None
    provisional: bool = False
    noise: Mapping[str, int] = field(default_factory=dict)
    known: str = ""
    quantity: str = ""
    counters: int = 1
    explained: int = 0
    slack: Mapping[str, int] = field(default_factory=dict)
    like: str = ""
    """A known bug of other kernels, or an expired waiver, whose symptom this is."""

    @property
    def expected(self) -> str:
        """The bound, in words."""
        if self.low == self.high:
            return str(self.low)
        if self.high == NO_HIGH:
            return "anything" if self.low == NO_LOW else f"at least {self.low}"
        return f"at most {self.high}" if self.low == NO_LOW else f"{self.low} to {self.high}"

    def __str__(self) -> str:
        return f"{self.name}: seen {self.seen}, expected {self.expected}"


@dataclass(frozen=True)
class Guard:
    commit: str
    subject: str = ""
    fixed: str = ""
    suspect: bool = False
    in_kernel: bool = False
    """By its version, the kernel of the run has this fix."""

    def __str__(self) -> str:
        return f'{self.commit} ("{self.subject}")' + (f", in {self.fixed}" if self.fixed else "")

    @property
    def hint(self) -> str:
        """What to say of a failure that points to it."""
        if self.in_kernel:
            return f"like the bug fixed by {self}: this kernel is later, so it may be a new one"
        return f"probable fix: {self}"


@dataclass(frozen=True)
class KnownBug:
    name: str
    cause: str = ""


@dataclass(frozen=True)
class Cause:
    """A known bug or a waiver whose symptom a result shows. Unless it `applies`, it excuses nothing."""

    name: str
    cause: str = ""
    effect: str = ""
    workaround: str = ""
    fix: str = ""
    affects: tuple[str, ...] = ()
    severity: str = ""
    waiver: bool = False
    expires: str = ""
    applies: bool = True


@dataclass(frozen=True)
class Waiver:
    name: str
    why: str = ""
    cases: str = ""
    expires: str = ""
    state: str = ""
    """active, expired, or elsewhere: for another kernel or CPU."""


@dataclass(frozen=True)
class Result:
    """One repeat of one case."""

    id: str
    outcome: str
    repeat: int = 1
    seconds: float = 0.0
    attempts: int = 1
    claim: str = ""
    needs: tuple[str, ...] = ()
    hardware: bool = False
    reason: str = ""
    checks: tuple[Check, ...] = ()
    measurements: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    guards: tuple[Guard, ...] = ()
    known: tuple[KnownBug, ...] = ()
    log: str = ""
    affects: tuple[str, ...] = ()
    severity: str = ""
    causes: tuple[Cause, ...] = ()
    worse: bool = False
    """Than in the run's baseline."""
    excused: str = ""
    """Why it did not make its run red: baseline, use or accepted."""
    tool_is_wrong: bool = False
    """It failed through the perf tool, and not when measured directly."""

    def cause(self, name: str) -> Cause | None:
        return next((cause for cause in self.causes if cause.name == name), None)

    def is_waived(self, check: Check) -> bool:
        return any(cause.waiver and cause.name == check.known for cause in self.causes)

    @property
    def waived(self) -> bool:
        """All that is wrong with it is waived."""
        checks = self.failed_checks if self.outcome == "known" else []
        return bool(checks) and all(map(self.is_waived, checks))

    @property
    def red(self) -> bool:
        return not self.excused and (self.worse or self.outcome in RED)

    def concerns(self, uses: Collection[str]) -> bool:
        """Whether it counts for a site with these uses. No uses are all, and a panic concerns everybody."""
        own = {*self.affects, *(use for cause in self.causes for use in cause.affects)}
        return not (uses and self.affects) or self.outcome == "lost" or not own.isdisjoint(uses)

    @property
    def failed_checks(self) -> list[Check]:
        return [check for check in self.checks if not check.ok]

    @property
    def suspects(self) -> list[Guard]:
        return [guard for guard in self.guards if guard.suspect]


@dataclass(frozen=True)
class Case:
    """Every repeat of one case."""

    id: str
    repeats: list[Result]

    @cached_property
    def worst(self) -> Result:
        """The repeat that speaks for the case."""
        return min(self.repeats, key=lambda result: WORST_FIRST.index(result.outcome))

    @property
    def outcome(self) -> str:
        return self.worst.outcome

    @property
    def rate(self) -> str:
        """How often the worst outcome came, if the repeats disagree."""
        times = sum(result.outcome == self.outcome for result in self.repeats)
        return f"{times} of {len(self.repeats)} repeats" if times < len(self.repeats) else ""


@dataclass(frozen=True)
class Machine:
    hostname: str = ""
    arch: str = ""
    kernel: str = ""
    release: str = ""
    build: str = ""
    cmdline: str = ""
    cpu: str = ""
    vendor: str = ""
    family: int = 0
    model: int = 0
    stepping: int = 0
    microcode: str = ""
    cpus: int = 0
    hypervisor: str = ""
    pmu: str = ""
    root: bool = False
    sysctls: Mapping[str, str] = field(default_factory=dict)
    emulated: str = ""
    """The name of the machine of `vm --machine`."""
    kernel_vendor: str = ""
    """Who backports to this kernel, or "unknown". Empty if its version tells what it has."""


@dataclass(frozen=True)
class Run:
    """A results file. `cases` has those that started, in order; `exit` is None if the last line is missing."""

    path: Path
    suite: str
    started: str
    options: Json
    machine: Machine
    plan: tuple[str, ...]
    cases: Mapping[str, Case]
    complete: bool
    exit: int | None
    seconds: float
    waivers: tuple[Waiver, ...] = ()
    excluded: tuple[str, ...] = ()

    def outcome(self, case_id: str) -> str:
        """The worst outcome among the repeats, or "absent"."""
        return self.cases[case_id].outcome if case_id in self.cases else "absent"

    @property
    def counts(self) -> Counter[str]:
        """Cases by outcome. A repeated case counts once."""
        return Counter(case.outcome for case in self.cases.values())

    @property
    def uses(self) -> list[str]:
        """Those of --for."""
        named = self.options.get("for")
        return [use for use in USES if isinstance(named, list) and use in named]

    @property
    def not_run(self) -> list[str]:
        return [case_id for case_id in self.plan if case_id not in self.cases]

    @property
    def problem(self) -> str:
        """Why the run is not complete, as words to follow its name. Empty if it is."""
        if self.complete:
            return ""
        how = "was cut off" if self.exit is None else "ended early"
        return f"{how} after {len(self.cases)} of {max(len(self.plan), len(self.cases))} cases"

    @property
    def clean(self) -> bool:
        """The run went to its end, judged something and was green."""
        repeats = [result for case in self.cases.values() for result in case.repeats]
        judged = any(result.outcome in ("pass", "known") or result.excused for result in repeats)
        return self.complete and self.exit == 0 and judged and not any(result.red for result in repeats)

    @property
    def tested_hardware(self) -> bool:
        return any(case.worst.hardware and case.outcome in ("pass", "fail", "known") for case in self.cases.values())
