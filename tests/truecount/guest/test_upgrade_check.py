# SPDX-License-Identifier: GPL-2.0-only
"""upgrade-check, with a scripted QEMU in place of two kernels."""

import json
import shutil

import pytest
from fake_guest import FakeQemu, whole_run
from synthetic import case, text

from truecount.commands import upgrade_check
from truecount.errors import UsageError

NO_PMU = case("instructions.loop.million", "skip", reason="needs pmu")


@pytest.fixture
def fake(tmp_path, monkeypatch, binary):
    return FakeQemu(tmp_path, monkeypatch, binary)


def check(fake, capfd, *boots, options=()):
    new = shutil.copy(fake.kernel, fake.kernel.with_name("new"))
    fake.plays(*boots)
    code = upgrade_check.main([str(new), "--from", str(fake.kernel), "--accel", "tcg", *options])
    return code, capfd.readouterr().out


def kernel(clock, wakeup="pass"):
    return whole_run(text(case("times.clock.x", clock), case("records.wakeup.x", wakeup), NO_PMU))


@pytest.mark.parametrize(
    ("old", "new", "exit_code", "start", "end"),
    [
        (kernel("pass"), kernel("pass"), 0, "Safe to upgrade", "nothing got worse."),
        (kernel("fail"), kernel("fail"), 0, "Safe to upgrade", "1 case wrong in both (times.clock)."),
        (kernel("pass"), kernel("known"), 1, "Do not upgrade", "1 case got worse (times.clock)."),
        (kernel("pass"), kernel("skip"), 1, "Do not upgrade", "can no longer be tested (times.clock)."),
        (kernel("pass", "known"), kernel("fail"), 1, "Do not upgrade", "1 case fixed (records.wakeup)."),
        (kernel("skip", "skip"), kernel("skip", "skip"), 1, "No verdict", "in both runs."),
        (kernel("pass"), kernel("timeout"), 1, "No verdict", "an error or a timeout (times.clock)."),
        (kernel("error"), kernel("fail"), 1, "No verdict", "so run that again."),
    ],
    ids=["same", "both_wrong", "known_now", "skipped_now", "worse_and_better", "nothing_ran", "stumble", "hidden"],
)
def test_the_last_line_is_the_verdict(fake, capfd, old, new, exit_code, start, end):
    code, output = check(fake, capfd, old, new)
    assert code == exit_code
    assert output.splitlines()[-1].startswith(start)
    assert output.splitlines()[-1].endswith(end)


def test_the_guests_differ_only_in_the_kernel_and_their_gaps_are_named(fake, capfd, tmp_path):
    options = ["--logs", str(tmp_path / "logs"), "--format", "json", "--cpus", "1", "--", "--full"]
    _, output = check(fake, capfd, kernel("pass"), kernel("pass"), options=options)
    assert [pair for pair in zip(*fake.calls) if pair[0] != pair[1]] == [(str(fake.kernel), str(tmp_path / "new"))]
    assert fake.files(0) == fake.files(1)
    gaps = json.loads(output)["untested"]
    assert gaps[0] == "1 case skipped: needs pmu"
    assert gaps[1].startswith("Any hardware counter")
    assert {path.name for path in (tmp_path / "logs").glob("*.jsonl")} == {"old.jsonl", "new.jsonl"}


def test_the_verdict_says_whom_it_affects_and_heeds_a_sites_uses(fake, capfd):
    def says(outcome, **how):
        rare = case("a.rare.x", outcome, affects=["rr"], severity="corner")
        usual = case("b.usual.x", outcome, affects=["record"], severity="ordinary")
        return whole_run(text(rare, usual, case("c.steady.x", affects=["stat"], severity="ordinary"), **how))

    boots = says("pass"), says("fail"), says("pass"), says("fail", options={"for": ["stat"]})
    _, output = check(fake, capfd, *boots)
    assert output.index("b.usual") < output.index("a.rare")
    assert "it affects perf record: wrong numbers in ordinary use; 2 cases" in output.splitlines()[-1]
    code, output = check(fake, capfd, *boots, options=["--for", "stat"])
    assert (code, "2 cases worse only for other uses" in output.splitlines()[-1]) == (0, True)
    assert b"--for=stat" in fake.files(3)["/truecount.args"]


def test_the_verdict_names_the_worst_first_and_no_fix_that_the_kernel_has(fake, capfd):
    def says(outcome, version):
        def guarded(name, fixed, severity):
            guard = {"commit": name * 12, "fixed": fixed, "suspect": outcome == "fail"}
            return case(f"{name}.file.x", outcome, affects=["stat"], severity=severity, guards=[guard])

        cases = guarded("a", "6.17", "corner"), guarded("b", "4.6", "ordinary"), guarded("c", "6.18", "ordinary")
        return whole_run(text(*cases, kernel=version))

    boots = says("pass", "6.12.95"), says("fail", "6.16.3"), says("pass", "6.12.95"), says("fail", "6.18")
    _, output = check(fake, capfd, *boots)
    assert output.endswith(f"(b.file, c.file, a.file); it probably lacks {'c' * 12}, {'a' * 12}.\n")
    assert "probable fix: bbb" not in output
    assert "in 4.6: this kernel is later, so it may be a new one" in output
    _, output = check(fake, capfd, *boots)
    assert "; that is like what was fixed by bbb" in output.splitlines()[-1]
    assert "probabl" not in output


def test_each_missing_need_gets_one_line(fake, capfd):
    reasons = "needs pebs (none); needs offcore (no): buy; or borrow", "needs offcore (no): buy; or borrow"
    boot = whole_run(text(*(case(f"a.b.c{number}", "skip", reason=why) for number, why in enumerate(reasons))))
    _, output = check(fake, capfd, boot, boot, options=["--format", "json"])
    assert json.loads(output)["untested"][:-1] == [
        f"2 cases skipped: {reasons[1]}",
        "1 case skipped: needs pebs (none)",
    ]


def test_a_kernel_that_does_not_start_is_not_safe_whatever_lay_in_the_folder(fake, capfd, tmp_path):
    (tmp_path / "new.jsonl").write_text(text(case("times.clock.x")))
    code, output = check(fake, capfd, kernel("pass"), {}, {}, options=["--logs", str(tmp_path)])
    assert code == 1
    assert output.startswith("No verdict")


def test_old_defaults_to_the_running_kernel(fake, monkeypatch):
    monkeypatch.setattr(upgrade_check, "running_image", lambda: None)
    with pytest.raises(UsageError, match="--from"):
        upgrade_check.main([str(fake.kernel)])
    monkeypatch.setattr(upgrade_check, "running_image", lambda: fake.kernel)
    fake.plays(kernel("pass"), kernel("pass"))
    assert upgrade_check.main([str(shutil.copy(fake.kernel, fake.home)), "--accel", "tcg"]) == 0
    assert str(fake.kernel) in fake.calls[0]
