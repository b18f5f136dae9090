# SPDX-License-Identifier: GPL-2.0-only
"""truecount upgrade-check: the suite on two kernels in identical guests, and a verdict."""

from __future__ import annotations

import dataclasses
import itertools
import json
import platform
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from truecount import binary, results
from truecount.cache import cache_dir
from truecount.errors import Parser, UsageError
from truecount.guest import emulator, machines, options, qemu
from truecount.guest.boot import Guest, Outcome, boot
from truecount.guest.kernel import Kernel, debian_name, resolve, running_image
from truecount.guest.request import Request
from truecount.report.comparison import as_data, as_markdown, as_text
from truecount.results import site
from truecount.results.comparison import Comparison, Kind, compare
from truecount.results.findings import labels, whom
from truecount.text import markdown, one_line, plural, progress, say, wants_colour, write_output

NAMED_IN_VERDICT = 3


def _kernels(old: str | None, new: str, arch: str | None) -> tuple[Kernel, Kernel]:
    if old is None:
        if not (image := running_image()):
            raise UsageError(f"the running kernel, {platform.release()}, has no image in /boot: name one with --from")
        old = str(image)
    # A file has an architecture of its own, which a Debian kernel then follows.
    found = {}
    for spec in sorted((old, new), key=lambda spec: debian_name(spec) is not None):
        found[spec] = resolve(spec, arch)
        arch = found[spec].arch
    return found[old], found[new]


def _kvm_offers_pmu(guest: Guest) -> bool:
    if not qemu.kvm_passes_on_pmu():
        return False
    # Whether KVM works here is known only once it has been tried.
    return (qemu.known_accel(guest) or boot(guest, ["list", "instructions"], quiet=True).accel) == "kvm"


def _with_a_pmu(guest: Guest) -> Guest:
    """Return the guest on the nearest emulated machine, if that is at hand and the guest would have no PMU."""
    machine = machines.nearest_to_host()
    free_to_choose = guest.kernel.arch == "x86_64" and not guest.cpu_model and guest.accel != "kvm"
    if not (machine and free_to_choose and emulator.find()) or _kvm_offers_pmu(guest):
        return guest
    say(f"KVM offers no PMU here, so the guests get the emulated one of {machine.name} (--machine none turns it off)")
    return dataclasses.replace(guest, machine=machine)


def _run(guest: Guest, run_options: list[str], folder: Path, side: str) -> Outcome:
    say(f"testing the {side} kernel, {guest.kernel.name}")
    numbers = itertools.count(1)
    try:
        outcome = boot(
            guest,
            run_options if run_options[:1] == ["check"] else ["run", *run_options],
            results=folder / f"{side}.jsonl",
            console=folder / f"{side}.console.log",
            quiet=True,
            on_case=lambda case: progress(f"  case {next(numbers)}: {one_line(case)}"),
        )
    finally:
        progress("")
    (folder / f"{side}.output.log").write_text(outcome.output + outcome.errors)
    for incident in outcome.incidents:
        say(incident)
    return outcome


def untested(comparison: Comparison) -> list[str]:
    """Say what the guests leave open."""
    reasons = (case.worst.reason for case in comparison.new.cases.values() if case.outcome == "skip")
    skips = Counter(need for reason in reasons for need in re.split(r"; (?=needs )", reason))
    lines = [f"{plural(count, 'case')} skipped: {reason}" for reason, count in skips.most_common()]
    if broken := [case.id for case in comparison.new.cases.values() if case.outcome in results.NO_VERDICT]:
        lines.append(f"{plural(len(broken), 'case')} without a verdict: {', '.join(broken)}")
    on_silicon = "run, reboot, run, compare"
    if model := comparison.new.machine.emulated:
        drivers = "The driver's code for other CPUs (see --machine), and for LBRs, IBS, uncore PMUs and SMT."
        met = "met only" if comparison.new.tested_hardware else "counted nothing on"
        return [
            *lines,
            drivers,
            f"Silicon and its errata: the driver {met} a model of {model}. For that: {on_silicon}.",
        ]
    if comparison.new.tested_hardware:
        return [*lines, f"The PMU driver on bare metal. For that: {on_silicon}."]
    emulate = "--machine host for an emulated PMU, or " if comparison.new.machine.arch == "x86_64" else ""
    return [*lines, f"Any hardware counter. For that: {emulate}{on_silicon}."]


def _lacks(comparison: Comparison) -> list[str]:
    """Name the fixes that the worst regressions point to."""
    guards = [guard for finding in comparison.findings for result in finding.results for guard in result.suspects]
    lacking = [guard for guard in guards if not guard.in_kernel]
    commits = list(dict.fromkeys(guard.commit for guard in lacking or guards))[:NAMED_IN_VERDICT]
    how = "it probably lacks" if lacking else "that is like what was fixed by"
    return [f"{how} {', '.join(commits)}"] if commits else []


def _whom(comparison: Comparison) -> list[str]:
    """Say whom the regressions affect: those hit in ordinary use, if there are any."""
    told = [finding for finding in comparison.findings if finding.whom]
    worst = [finding for finding in told if finding.severity == told[0].severity]
    return [f"it {whom({use for f in worst for use in f.affects}, worst[0].severity)}"] if worst else []


def verdict(comparison: Comparison, old: str, new: str) -> str:
    rank = {result.id: place for place, finding in enumerate(comparison.findings) for result in finding.results}

    def some(kind: Kind, what: str) -> list[str]:
        ids = sorted((change.id for change in comparison.of(kind)), key=lambda id_: rank.get(id_, len(rank)))
        files = list(dict.fromkeys(".".join(id_.split(".")[:2]) for id_ in ids))
        names = ", ".join(files[:NAMED_IN_VERDICT]) + (" and others" if len(files) > NAMED_IN_VERDICT else "")
        return [f"{plural(len(comparison.of(kind)), 'case')} {what} ({names})"] if files else []

    fixes = some(Kind.FIX, "fixed")
    uses = f" for {labels(comparison.uses)}" if comparison.uses else ""
    # A busy host can cause these, so they stop the upgrade without condemning the kernel.
    only_errors = all(comparison.new.outcome(change.id) in ("error", "timeout") for change in comparison.regressions)
    if comparison.regressions and only_errors and not comparison.lost_coverage:
        harm = some(Kind.REGRESSION, "ended in an error or a timeout")
        return f"No verdict on {new}: {'; '.join(harm + comparison.problems)}."
    if comparison.regressions or comparison.lost_coverage:
        harm = some(Kind.REGRESSION, "got worse") + some(Kind.LOST_COVERAGE, "can no longer be tested")
        harm = _whom(comparison) + harm + _lacks(comparison)
        return f"Do not upgrade from {old} to {new}{uses}: {'; '.join(harm + comparison.problems + fixes)}."
    if comparison.problems:
        return f"No verdict on {new}: {'; '.join(comparison.problems)}."
    excused = some(Kind.WAIVED, "waived") + some(Kind.OTHER_USE, "worse only for other uses")
    rest = fixes + some(Kind.STILL_WRONG, "wrong in both") + some(Kind.NEWLY_WRONG, "not passing and untested before")
    summary = "; ".join(["nothing got worse", *excused, *rest, *comparison.counts_moved])
    guest = f"a model of {comparison.new.machine.emulated}" if comparison.new.machine.emulated else "a guest"
    return f"Safe to upgrade from {old} to {new}{uses}, as far as {guest} can tell: {summary}."


def _render(comparison: Comparison, conclusion: str, style: str, everything: bool) -> str:
    gaps = untested(comparison)
    if style == "json":
        data = as_data(comparison) | {"verdict": conclusion, "untested": gaps}
        return json.dumps(data, indent=2) + "\n"
    if style == "markdown":
        body = as_markdown(comparison, everything)
        end = ["### Not tested in a guest", "", *(f"- {markdown(gap)}" for gap in gaps), ""]
        return "\n".join([body, *end, f"**{markdown(conclusion)}**", ""])
    colour = wants_colour()
    body = as_text(comparison, colour, everything, verdict=False)
    last = one_line(conclusion)
    if colour:
        last = f"\033[1;{31 if comparison.worse else 32}m{last}\033[0m"
    return "\n".join([body, "Not tested in a guest", *(f"  {one_line(gap)}" for gap in gaps), "", last, ""])


def main(argv: list[str]) -> int:
    parser = Parser(
        "truecount upgrade-check",
        "Boot two kernels in identical guests, and say whether the new one counts worse.",
        "After --: the patterns and options of 'truecount run', or check with its own. "
        "Exits 0 when the upgrade is safe, and 1 otherwise.",
    )
    parser.add_argument("new", metavar="NEW", help=options.KERNEL_FORMS)
    parser.add_argument("--from", dest="old", metavar="OLD", help="default: the running kernel's image")
    parser.add_argument("--logs", type=Path, metavar="DIR", help="keep both runs here (default: in the cache)")
    parser.add_argument("--format", type=str.lower, choices=("text", "markdown", "json"), default="text")
    parser.add_argument("--all", action="store_true", help="shorten no list")
    site.add_options(parser)
    options.add_to(parser)
    ours, theirs = options.split(argv)
    args = parser.parse_args(ours)
    # After the command, if one is named.
    at = int(theirs[:1] == ["check"])
    theirs[at:at] = [*(f"--expected={path}" for path in args.expected), *(f"--for={use}" for use in args.uses)]
    request = Request.of_run(theirs)
    if request.results or request.report:
        raise UsageError("upgrade-check writes two results files: name their folder with --logs")
    binary.dry_run(request.arguments, args.binary, request.command)
    old, new = _kernels(args.old, args.new, options.arch_from(args))
    guest = options.guest_from(args, old)
    if args.machine is None:
        guest = _with_a_pmu(guest)
    folder = args.logs or Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=cache_dir("upgrades")))
    folder.mkdir(parents=True, exist_ok=True)

    runs = []
    for side, kernel in (("old", old), ("new", new)):
        outcome = _run(dataclasses.replace(guest, kernel=kernel), theirs, folder, side)
        if not outcome.results:
            why = outcome.errors.strip() or "it did not start in a guest"
            text = one_line(f"No verdict: {kernel.name} gave no results: {why}. The logs are in {folder}")
            print(json.dumps({"format": 1, "worse": True, "verdict": text}) if args.format == "json" else text)
            return 1
        runs.append(results.read(outcome.results))
        guest = dataclasses.replace(guest, accel=outcome.accel)
    comparison = compare(runs[0], runs[1])
    write_output(_render(comparison, verdict(comparison, old.name, new.name), args.format, args.all), None)
    return int(comparison.worse)
