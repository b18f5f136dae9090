// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two clock events count the nanoseconds that their task spends on a CPU.
 * They add up a stretch when it ends, and it can end in three ways: the event
 * is disabled, the task leaves its CPU, or the task exits.  Nothing here reads
 * an event while it runs, for a read adds up the stretch too and hides a loss.
 *
 * The count and the times are at least what the task certainly spun, and at
 * most what passed on the wall.
 */
#include "case.h"

AFFECTS(ordinary, stat, self);

#define SPIN_NS SIZED(2 * MSEC, 50 * MSEC)
#define GUARD_LOST_STRETCH                                                       \
	GUARDS({ "f1f96511b1c4", "perf: Fix 0 count issue of cpu-clock", "6.18", \
		 .checks = "count", .variants = "cpu_clock" })

TABLE(clocks, const char *event;);
ROW(clocks, cpu_clock, .event = "cpu-clock", .needs = NEEDS(software));
ROW(clocks, task_clock, .event = "task-clock", .needs = NEEDS(software));

static void check_clock(struct counter *clock, s64 spun, s64 wall)
{
	struct reading got = counter_read(clock);

	CHECK_TIME("count", got.value, spun, wall);
	CHECK_TIME("time_enabled", got.enabled, spun, wall);
	CHECK_EXACT("time_running", got.running, got.enabled);
	case_measure("count_per_running_ppm", ppm(got.value, got.running));
}

CASES(clocks, disabled,
      .claim = "a clock event keeps the time that it counted when it is disabled",
      .rules = "clock_rate",
      .guards = GUARD_LOST_STRETCH)
{
	struct counter *clock = counter_open(task_self(), row->event, .start = START_OFF);
	s64 start = stopwatch_now(), spun;

	counter_enable(clock);
	spun = stopwatch_spin(SPIN_NS);
	counter_disable(clock);
	check_clock(clock, spun, stopwatch_now() - start);
}

CASES(clocks, paused,
      .claim = "a clock event leaves out the time for which it was disabled",
      .rules = "clock_rate",
      .guards = GUARD_LOST_STRETCH)
{
	struct counter *clock = counter_open(task_self(), row->event, .start = START_OFF);

	/* A round in which the task is held up has a wide bound, so there are several. */
	for (int round = 0; round < 4; round++) {
		struct reading before = counter_read(clock), after;
		s64 start = stopwatch_now(), spun, wall;

		counter_enable(clock);
		spun = stopwatch_spin(SPIN_NS / 20);
		counter_disable(clock);
		wall = stopwatch_now() - start;
		after = counter_read(clock);
		CHECK_TIME("count", after.value - before.value, spun, wall);
		CHECK_TIME("time_enabled", after.enabled - before.enabled, spun, wall);
		stopwatch_spin(SPIN_NS / 4);
	}
}

CASES(clocks, slept,
      .claim = "a clock event keeps the time that it counted when its task sleeps",
      .rules = "clock_rate",
      .guards = GUARD_LOST_STRETCH)
{
	struct counter *clock = counter_open(task_self(), row->event, .start = START_OFF);
	s64 start = stopwatch_now(), spun = 0;

	task_self()->nap_ns = 200 * USEC;
	counter_enable(clock);
	for (int i = 0; i < 4; i++) {
		spun += stopwatch_spin(SPIN_NS / 4);
		task_work(task_self(), WORK_SLEEPS, 1);
	}
	counter_disable(clock);
	check_clock(clock, spun, stopwatch_now() - start);
}

CASES(clocks, exited,
      .claim = "a clock event keeps the time that it counted when its task exits",
      .rules = "clock_rate",
      .guards = GUARD_LOST_STRETCH)
{
	s64 *spun = allocate_shared(sizeof(*spun)), start;
	struct task *child = task_fork_self();
	struct counter *clock;

	if (!child) {
		*spun = stopwatch_spin(SPIN_NS);
		_exit(0);
	}
	start = stopwatch_now();
	clock = counter_open(child, row->event, .start = START_NOW);
	task_run_to_exit(child);
	CHECK_NONZERO("spun", *spun);
	check_clock(clock, *spun, stopwatch_now() - start);
}
