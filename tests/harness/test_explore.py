# SPDX-License-Identifier: GPL-2.0-only
"""The explorer: its model, its files, its command and the C that it writes."""

import re
import signal
import subprocess

import pytest
from running import ROOT, call, run, selftest_of

SAMPLE = ROOT / "tests/samples/format-1.scenario"
HEADING = "truecount-scenario 1\n"
GROUP = "open e0 instructions task t0 read_group; open e1 instructions task t0 leader e0"
STAT = "task_records cpu 0 inherit inherit_stat"
RESET_BUG = (
    "open e0 page-faults task t0 inherit; open e1 dummy task t0; "
    "fork t0 t1; work t1 9 faults; exit t1; reset e0; read e0"
)
UPTIME_BUG = "enter t0 a; open e0 page-faults cgroup a cpu 0 disabled; enable e0 by t0; read e0"
PERIOD_BUG = "open e0 page-faults task t0 period 1; period e0 2 by t0 amid 1 faults; read e0"


def write(folder, steps, name="some.scenario"):
    path = folder / name
    path.write_text(HEADING + steps.replace("; ", "\n") + "\n")
    return path


def predict(binary, path):
    ran = call(binary, "explore", "--dry-run", "--scenario", path)
    assert ran.code == 0, ran.err
    return ran.out


def replay(binary, folder, path):
    ran = run(binary, folder, "--scenario", path)
    if ran.only["outcome"] == "skip":
        pytest.skip(ran.only["reason"])
    return ran


@pytest.mark.parametrize(
    ("attributes", "steps", "quantity", "due"),
    [
        ("", "work t0 3 writes; work t0 5 reads", "count", "3"),
        ("", "work t0 3 writes; disable e0; work t0 5 writes; enable e0; work t0 10 writes", "count", "13"),
        ("", "work t0 3 writes; reset e0; work t0 5 writes", "count", "5"),
        ("", "fork t0 t1; work t1 3 writes", "count", "0"),
        ("inherit", "fork t0 t1; fork t1 t2; work t2 3 writes with t1; exit t2", "count", "6"),
        ("inherit inherit_thread", "fork t0 t1; thread t0 t2; work t1 3 writes; work t2 5 writes", "count", "5"),
        ("inherit disabled enable_on_exec", "fork t0 t1; exec t1; fork t1 t2; work t2 3 writes with t0", "count", "3"),
        ("disabled enable_on_exec", "exec t0; disable e0; exec t0; work t0 3 writes", "count", "0"),
        ("inherit disabled enable_on_exec", "exec t0; disable e0; exec t0; work t0 3 writes", "count", "0 to 3"),
        ("disabled", "enable e0 by t0 amid 3 writes; disable e0 by t0 amid 5 writes", "count", "8"),
        ("", "reset e0 by t0 amid 3 writes", "count", "3"),
        ("inherit", "vfork t0 t1; work t1 3 writes; exit t1; work t0 5 writes", "count", "8"),
        ("", "read e0 page", "count_less_pages", "0"),
        ("period 4", "read e0 page", "count_less_pages", "at least 0"),
        ("remove_on_exec", "work t0 3 writes; exec t0; enable e0; work t0 5 writes", "count", "3"),
        ("cpu 1", "work t0 3 writes; move t0 1; work t0 5 writes", "count", "5"),
        ("cpu 1", "work t0 3 writes", "time_running", "0"),
        ("cpu 1", "work t0 3 writes", "time_not_running", "at least 1"),
        ("", "work t0 3 writes", "time_not_running", "0"),
        ("", "work t0 3 writes; read e0; fork t0 t1; read e0; work t1 1 nops", "time_enabled", "grows by 0"),
        ("", "work t0 3 writes; reset e0", "time_enabled", "at least 1"),
        ("", "work t0 3 reads; modify e0 accesses; work t0 5 reads", "count", "5"),
        ("", "disable_all; work t0 3 writes; enable_all; work t0 5 writes", "count", "5"),
        ("period 4", "work t0 7 writes; reset e0; work t0 2 writes", "samples", "2"),
        ("task_records", "fork t0 t1; fork t1 t2; exit t1", "fork_records", "1"),
        ("task_records cpu 0 inherit", "fork t0 t1; thread t1 t2; exec t1; exit t1", "exit_records", "2"),
        ("task_records cpu 1", "fork t0 t1; move t0 1; fork t0 t2; disable e0; fork t0 t3", "fork_records", "1"),
        ("comm_records", "fork t0 t1", "fork_records", "0 to 1"),
        ("task_records", "exec t0", "comm_records", "0"),
        ("comm_records disabled enable_on_exec", "exec t0", "comm_records", "1"),
        ("comm_records remove_on_exec", "exec t0", "comm_records", "0"),
        (STAT, "open e1 dummy task t0; fork t0 t1; exit t1", "read_records", "1"),
        (STAT, "fork t0 t1; exit t1", "read_records", "0 to 1"),
        (STAT, "fork t0 t1; exit t1; exit t0", "read_records", "1"),
        ("period 4 cpu 0 inherit", "fork t0 t1; work t0 6 writes with t1", "samples", "2 to 3"),
    ],
)
def test_the_model(binary, tmp_path, attributes, steps, quantity, due):
    out = predict(binary, write(tmp_path, f"open e0 writes task t0 {attributes}; {steps}; read e0"))
    assert re.findall(f"# {quantity} of e0: (.*)", out)[-1] == due


@pytest.mark.parametrize(
    ("steps", "claim", "due"),
    [
        ("open e0 wakeups task t0 cpu 0; work t0 1 nops; work t0 1 nops", "count of e0", ["at least 2"]),
        ("open e0 page-faults task t0 exclude_user; work t0 2 copies; work t0 5 faults", "count of e0", ["at least 2"]),
        ("open e0 task-clock task t0; read e0 by t0", "count_less_time_running of e0", ["at least 0", "0"]),
        ("open e0 task-clock task t0; reset e0", "count_less_time_running of e0", []),
        ("open e0 cpu-clock cpu 0; open e1 dummy task t0 pinned; reset e0; exec t0", "count of e0", ["at least 0"]),
        ("open e0 cpu-clock cpu 0; open e1 dummy task t0; reset e0; exec t0", "count of e0", ["at least 1"]),
        ("open e0 cpu-clock cpu 1; open e1 dummy task t0 pinned; reset e0; exec t0", "count of e0", ["at least 1"]),
        ("open e0 cpu-clock cpu 0; open e1 dummy task t0 pinned; reset e0; exit t0", "count of e0", ["at least 0"]),
        ("open e0 cpu-clock cpu 0; open e1 dummy task t0 pinned; reset e0; move t0 1", "count of e0", ["at least 0"]),
        (GROUP, "count_less_leaders of e1", ["0"]),
        (GROUP + "; disable e1; work t0 1 nops; enable e1", "count_less_leaders of e1", []),
        (GROUP + "; open e2 instructions task t0 pinned exclusive; work t0 9 nops", "time_running of e0", ["0"]),
    ],
)
def test_the_model_of_other_events(binary, tmp_path, steps, claim, due):
    assert re.findall(f"# {claim}: (.*)", predict(binary, write(tmp_path, steps + "; read e0"))) == due


def test_a_member_counts_only_while_its_leader_is_enabled(binary, tmp_path):
    steps = "open e5 dummy task t0 disabled read_group; open e0 writes task t0 leader e5; work t0 3 writes; "
    out = predict(binary, write(tmp_path, steps + "enable e5; work t0 5 writes; read e5"))
    assert re.findall("# (members|count) of (e.): (.*)", out) == [
        ("members", "e5", "2"),
        ("count", "e5", "0"),
        ("count", "e0", "5"),
    ]


@pytest.mark.parametrize("case", ["steady", "unsteady", "text", "two_ends"])
def test_the_generator_and_the_shrinker(selftest, tmp_path, case):
    ran = run(selftest, tmp_path, f"shrinking.{case}")
    assert ran.only["outcome"] == "pass", ran.out


def test_records_are_as_predicted_in_a_replay_and_in_the_c_program(binary, tmp_path):
    steps = (
        "open e0 writes task t0 cpu 0 period 2 inherit task_records comm_records; open e1 dummy task t0 comm_records; "
        "fork t0 t1; thread t1 t2; work t2 4 writes; exec t2; exit t2; exec t0; read e0; read e1"
    )
    path = write(tmp_path, steps)
    assert re.findall(r"# (?:fork|exit|comm)_records of e0: (.*)", predict(binary, path)) == ["2", "2", "2"]
    assert replay(binary, tmp_path, path).only["outcome"] == "pass"
    assert "pass:1" in call(selftest_of(binary, tmp_path, "explore", "--emit-c", "--scenario", path)).out


def test_a_seed_and_its_needs_decide_the_scenario(binary):
    def drawn(seed, needs):
        return call(binary, "explore", "--dry-run", "--seed", seed, "--needs", needs).out

    assert drawn(7, "breakpoints,two_cpus") == drawn(7, "TWO_CPUS, breakpoints") != drawn(8, "breakpoints,two_cpus")
    plain = "".join(drawn(seed, "none") for seed in range(10))
    assert "page-faults" in plain
    assert not re.search(r"^(open e\d+ (syscalls|writes|instructions)|move t. 1|enter|.*cgroup)", plain, re.MULTILINE)


def test_the_fixed_seeds_for_cgroups_have_cgroups(binary):
    rows = (ROOT / "cases/explore/seeds.c").read_text()
    needs, first = re.search(r"NEEDS\((cgroups[^)]*)\),\s+.first\s*=\s*(\d+)", rows).groups()
    for seed in (int(first), int(first) + 1):
        assert " cgroup " in call(binary, "explore", "--dry-run", "--seed", seed, "--needs", needs).out


def test_format_1_is_replayed_alone(binary, tmp_path):
    ran = replay(binary, tmp_path, SAMPLE)
    assert (ran.code, ran.outcomes) == (0, {"explore.scenario.format_1": "pass"}), ran.out


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.upper().rstrip(),
        lambda text: text.replace(" ", " \t\u00a0").replace("\n", "  # note\n\n  "),
        lambda text: text.replace("1000", "1,000"),
    ],
)
def test_a_scenario_as_people_save_it(binary, tmp_path, resave):
    for encoding in "utf-8", "utf-16":
        (tmp_path / "resaved").write_text(resave(SAMPLE.read_text()), encoding)
        assert predict(binary, tmp_path / "resaved") == predict(binary, SAMPLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", ":1: the file is empty"),
        ("fork t0 t1\n", ":1: a scenario begins with"),
        ("truecount-scenario 2\n", ":1: this truecount reads scenarios of format 1"),
        (HEADING, ":1: the scenario has no steps"),
        (HEADING + "exec t0\n", ":2: the scenario opens no event"),
        (HEADING + "open e0 dummy task t0\nwork t0 1 nops\n", ":3: the scenario has no read step"),
        (HEADING + "\n\0", ":3: a NUL byte"),
        (HEADING + "\njump t0", ":3: 'jump' is not a step"),
        (HEADING + "fork t0 t8", ":2: 't8' is not a task (t0 to t7)"),
        (HEADING + "fork t0", ":2: a task is missing"),
        (HEADING + "read e0", ":2: the event is not open"),
        (HEADING + "exit t0\nexec t0", ":3: the task has not begun, or has ended"),
        (HEADING + "work t0 -1 nops", ":2: '-1' is not a number of turns"),
        (HEADING + "work t0 100001 writes", ":2: work other than nops has at most 100000"),
        (HEADING + "open e0 dummy task t0 inherits", ":2: open has no option 'inherits'"),
        (HEADING + "open e0 dummy cpu 0 cpu 1", ":2: 'cpu' is given twice"),
        (HEADING + "open e0 dummy task t0\nopen e1 dummy cpu 0 leader e0", ":3: a member needs its leader's"),
        (HEADING + "open e0 dummy task t0 inherit task_records", ":2: an inherited event needs a cpu"),
        (HEADING + "vfork t0 t1\nwork t0 1 nops", ":3: the task waits in vfork"),
        (HEADING + "open e0 instructions cgroup a cpu 0 pinned\nenter t0 a itself", ":3: no task enters a cgroup"),
        (HEADING + "open e0 dummy task t0\nread e0 amid 1 nops", ":3: amid goes with by"),
        (HEADING + "open e0 dummy task t0\nread e0 by t0 amid 1", ":3: a kind of work is missing"),
        (HEADING + "exec t0\n" * 201, ":202: a scenario has at most 200 steps"),
        (HEADING + "#" * 70000, "at most 65536 bytes"),
    ],
    ids=lambda value: repr(value[-30:]),
)
def test_a_bad_scenario_is_refused_with_its_line(binary, tmp_path, content, message):
    (tmp_path / "bad").write_text(content)
    ran = run(binary, tmp_path, "--scenario", tmp_path / "bad")
    assert (ran.code, ran.out, ran.lines) == (64, "", [])
    assert message in ran.err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--time", "0"], "--time is"),
        (["--time", "5y"], "not '5y'"),
        (["--seed", "-1"], "--seed is"),
        (["--needs", "pmuu"], "no use for 'pmuu'"),
        (["--save", SAMPLE], "is not a folder"),
        (["--scenario", SAMPLE], "truecount run --scenario"),
        (["--emit-c", "--count", "2"], "print one scenario"),
        (["seeds"], "options only"),
    ],
)
def test_a_wrong_call_is_refused(binary, args, message):
    ran = call(binary, "explore", *args)
    assert (ran.code, ran.out) == (64, "")
    assert message in ran.err


def test_a_search_runs_as_many_scenarios_as_asked(binary):
    ran = call(binary, "explore", "--seed", 1, "--count", 30)
    if ran.code == 4:
        pytest.skip(ran.err)
    assert ran.code == 0, ran.out
    assert re.search(r"^30 scenarios in .* [1-9]\d+ values compared, 0 mismatches, 0 errors$", ran.out, re.MULTILINE)


@pytest.mark.parametrize(
    ("steps", "bug", "step", "mismatch", "expected"),
    [
        (RESET_BUG, "reset-keeps-exited-children", 7, r"count of e0: 0 was due, and \d+ was read", "r7.count"),
        # These two are beyond an upper bound that comes from the wall clock, and from the page faults.
        (UPTIME_BUG, "first-cgroup-event-gets-uptime", 4, r"time_enabled of e0: 1 to \d+ was due", "r4.enabled"),
        (PERIOD_BUG, "new-period-waits-for-old", 3, r"samples of e0: 1 was due, and 3 was read", "count_records"),
    ],
    ids=["reset", "time", "faults"],
)
def test_a_mismatch_shows_in_a_replay_and_in_the_c_program(binary, tmp_path, steps, bug, step, mismatch, expected):
    path = write(tmp_path, steps)
    ran = replay(binary, tmp_path, path)
    if ran.code == 0:
        pytest.skip(f"this kernel does not have {bug}")
    assert (ran.code, ran.only["outcome"]) == (1, "fail")
    assert re.search(rf"step {step} \(read e0.*\), {mismatch}", " ".join(ran.out.split()))
    assert bug in ran.out
    program = call(selftest_of(binary, tmp_path, "explore", "--emit-c", "--scenario", path))
    assert program.code == 1, program.out
    assert f"Expected {expected}" in program.err


def test_the_c_program_passes_what_the_replay_passes(binary, tmp_path):
    assert replay(binary, tmp_path, SAMPLE).code == 0
    ran = call(selftest_of(binary, tmp_path, "explore", "--emit-c", "--scenario", SAMPLE))
    assert "pass:1 fail:0" in ran.out, ran.err


def test_the_c_program_is_short_and_has_only_the_helpers_it_uses(binary, tmp_path):
    source = call(binary, "explore", "--emit-c", "--scenario", write(tmp_path, RESET_BUG)).out
    assert len(source.splitlines()) < 250
    assert "EXPECT_EQ(r7.count, 0);" in source
    assert "do_fork(" in source
    assert not re.search(r"do_vfork|cgroup|do_exec|tracepoint|map_ring|//@", source)


def test_the_c_program_of_any_scenario_compiles(binary, tmp_path):
    needs = "kernel_events,breakpoints,exact_instructions,sampling,cpu_wide,cgroups,tracepoints,global_pids"
    for seed in range(8):
        assert selftest_of(binary, tmp_path, "explore", "--emit-c", "--seed", seed, "--needs", needs).exists()


def test_ctrl_c_leaves_nothing_behind(binary):
    with subprocess.Popen(
        [binary, "explore", "--time", "10m"], stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as search:
        if not search.stdout.readline():
            pytest.skip("the explorer cannot run here")
        search.send_signal(signal.SIGINT)
        out = search.stdout.read()
    assert search.returncode == 130
    assert "scenarios in" in out
    assert call("ps", "-o", "pid=", "--sid", search.pid).out == ""


def test_every_bug_that_is_avoided_is_a_known_one():
    avoided = re.findall(r'\{ "(.*)",', (ROOT / "harness/explore/generate/known_bugs.c").read_text())
    assert avoided
    assert set(avoided) <= set(re.findall(r"\[bug (.*)\]", (ROOT / "expected/known-bugs.ini").read_text()))
