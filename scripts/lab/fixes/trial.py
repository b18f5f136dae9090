# SPDX-License-Identifier: GPL-2.0-only
"""make try-fixes: check that each fix mends its own cases and reproducers, and makes no case worse."""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lab import guests, reproducers, words
from lab.fixes import catalog, kernel, record
from lab.fixes.catalog import Fix
from lab.mutations.runner import KERNEL_COMPLAINT
from truecount import binary, results
from truecount.errors import Failure, Parser
from truecount.guest.boot import Guest, boot
from truecount.program import run

# It has all that the bugs need: PEBS and topdown metrics too.
MACHINE = "sapphirerapids"


class Baseline(NamedTuple):
    """What the kernel without fixes gives."""

    run: results.Run
    reproduced: dict[str, tuple[str, str]]
    lockdep: bool


def guest_for(fix: Fix) -> str:
    return "arm64" if any(hunk.file.startswith("arch/arm64/") for hunk in fix.hunks) else MACHINE


def guest_with(name: str, fixes: Sequence[Fix], *, lockdep: bool) -> Guest:
    image = kernel.build(guests.arch_of(name), fixes, lockdep=lockdep)
    # The watchdog's event hides a bug of CPUs that have no other.
    return replace(guests.guest(name, image), append="nmi_watchdog=0")


def run_once(guest: Guest, cases: Sequence[str], state: Path) -> results.Run:
    """Run the cases, unless this binary has run them in this guest before."""
    key = repr([guest.kernel.image.parent.name, guest.machine, cases]).encode() + binary.native().read_bytes()
    file = state / f"{hashlib.sha256(key).hexdigest()[:12]}.jsonl"
    console = file.with_suffix(".console")
    kept = file.exists() and console.exists() and results.read(file).complete
    if not kept and not boot(guest, cases, results=file, console=console, quiet=True).finished:
        raise Failure(f"the run did not finish: see {console}")
    if complaint := KERNEL_COMPLAINT.search(console.read_text()):
        raise Failure(f"the kernel said '{complaint[0].strip()}': see {console}")
    return results.read(file)


def cases_of(bug: str, seen: results.Run) -> list[str]:
    return [name for name, case in seen.cases.items() if any(known.name == bug for known in case.worst.known)]


def objections(fix: Fix, before: results.Run, after: results.Run) -> list[str]:
    found = [f"{bug} does not show without the fix" for bug in fix.bugs if not cases_of(bug, before)]
    found += [f"{name} still shows {bug}" for bug in fix.bugs for name in cases_of(bug, after)]
    for name, case in after.cases.items():
        was = before.outcome(name)
        if case.outcome not in ("pass", was):
            found.append(f"{name} went from {was} to {case.outcome}")
    return found


def try_together(fixes: Sequence[Fix], cases: Sequence[str], before: Baseline, state: Path) -> int:
    """Record the fixes that work in one kernel, and return how many do not."""
    name = guest_for(fixes[0])
    guest = guest_with(name, fixes, lockdep=before.lockdep)
    bugs = [bug for fix in fixes for bug in fix.bugs]
    after = run_once(guest, [*bugs, *cases] if cases else [], state)
    reproduced = reproducers.run_in(guest, bugs)
    failed = 0
    for fix in fixes:
        found = objections(fix, before.run, after)
        for seen, due in ((before.reproduced, "fail"), (reproduced, "pass")):
            found += [f"{bug}.c should {due}: {' '.join(seen[bug])}" for bug in fix.bugs if seen[bug][0] != due]
        trials = record.load()
        mended = len({case for bug in fix.bugs for case in cases_of(bug, before.run)})
        if found:
            failed += 1
            trials.pop(fix.name, None)
        elif len(fixes) == 1 or not (fix.name in trials and trials[fix.name].alone):
            trials[fix.name] = record.Trial(after.machine.kernel, name, len(fixes) == 1, mended, len(after.cases))
        record.save(trials)
        verdict = "; ".join(found) or f"mends {mended} of {len(after.cases)} cases, and none is worse"
        print(f"{'FAIL' if found else 'ok  '}  {fix.name}: {verdict}", flush=True)
    return failed


def try_in_one_guest(fixes: Sequence[Fix], cases: Sequence[str], state: Path, *, alone: bool) -> int:
    bugs = [bug for fix in fixes for bug in fix.bugs]
    # With lockdep, a run for each fix would take hours.
    lockdep = not alone
    unfixed = guest_with(guest_for(fixes[0]), [], lockdep=lockdep)
    seen = run_once(unfixed, [*bugs, *cases] if cases else [], state)
    before = Baseline(seen, reproducers.run_in(unfixed, bugs), lockdep)
    sets = [[fix] for fix in fixes] if alone else [list(fixes)]
    return sum(try_together(chosen, cases, before, state) for chosen in sets)


def main(argv: list[str]) -> int:
    parser = Parser("make try-fixes", __doc__)
    parser.add_argument("--fixes", type=words, default=[])
    parser.add_argument("--cases", type=words, default=[], help="what to run beside a fix's own cases; default: all")
    parser.add_argument("--alone", action="store_true", help="build a kernel for each fix")
    parser.add_argument("--state", type=Path, required=True)
    args = parser.parse_args(argv)
    args.state.mkdir(parents=True, exist_ok=True)
    fixes = catalog.load(args.fixes)
    groups = [[fix for fix in fixes if guest_for(fix) == name] for name in dict.fromkeys(map(guest_for, fixes))]
    return int(sum(try_in_one_guest(group, args.cases, args.state, alone=args.alone) for group in groups) > 0)


if __name__ == "__main__":
    sys.exit(run(main))
