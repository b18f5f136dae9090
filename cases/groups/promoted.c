// SPDX-License-Identifier: GPL-2.0-only
/*
 * When a running leader is closed, its siblings become groups of their own in
 * mid-flight.  The kernel must still find them when their task leaves the CPU,
 * and must schedule what is left of a group by what that needs.
 */
#include "case.h"

AFFECTS(corner, self);

CASE(running,
     .claim = "a sibling whose running leader is closed counts its own task and no other",
     .needs = NEEDS(syscall_tracepoints))
{
	const struct meter *meter = &meter_syscalls;
	struct counter *leader, *sibling;
	struct task *other;
	s64 due;

	other = puppet_spawn_pinned();
	leader = counter_open(task_self(), meter->event, .start = START_OFF);
	sibling = counter_open(task_self(), meter->event, .group = leader);
	counter_enable(leader);
	due = meter_work(meter, task_self(), 1);
	counter_close(leader);
	due += meter_work(meter, task_self(), 2);
	meter_work(meter, other, 40);
	due += meter_work(meter, task_self(), 4);
	CHECK_EXACT("count", counter_value(sibling), due);
}

TABLE(places, bool leads;);
ROW(places, leader, .leads = true);
ROW(places, member, .leads = false);

/* The exclusive event keeps out every group that needs a counter, and this one needs none. */
CASES(places, hardware_closed,
      .claim = "a software event always runs once the hardware event of its group is closed",
      .needs = NEEDS(pmu), .exclusive = true)
{
	struct task *task = puppet_spawn();
	struct counter *hardware = row->leads ? counter_open(task, "instructions") : NULL;
	struct counter *software = counter_open(task, meter_faults.event, .group = hardware);
	struct reading got;
	s64 due;

	counter_close(hardware ?: counter_open(task, "instructions", .group = software));
	counter_open(task, "instructions", .attr.pinned = 1, .attr.exclusive = 1);
	due = meter_work(&meter_faults, task, 20);
	got = counter_read(software);
	CHECK_EXACT("count", got.value, due);
	CHECK_EXACT("time_running", got.running, got.enabled);
}

/* A pinned event that cannot be scheduled reads as the end of a file. */
CASE(beside_exclusive,
     .claim = "a group whose hardware member is closed does not keep an exclusive event out",
     .needs = NEEDS(pmu), .exclusive = true)
{
	struct task *task = puppet_spawn();
	struct counter *software = counter_open(task, meter_faults.event, .attr.pinned = 1), *alone;
	u64 values[8];
	s64 due;

	counter_close(counter_open(task, "instructions", .group = software));
	alone = counter_open(task, "instructions", .attr.pinned = 1, .attr.exclusive = 1);
	due = meter_work(&meter_faults, task, 20);
	CHECK_EXACT("count", counter_value(software), due);
	CHECK_NONZERO("bytes_read", MUST(read(alone->fd, values, sizeof(values))));
}
