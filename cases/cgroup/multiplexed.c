// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cgroup has a clock of its own, which each rotation of its events has to
 * bring up to date.  A read or a context switch does that too, and would hide
 * a rotation that does not: so one task does one long order, unwatched.
 */
#include "case.h"

AFFECTS(ordinary, cgroup);

static s64 turns_for(struct task *task, s64 ns)
{
	s64 start = task_cpu_time(task), turns = 200000;

	task_work(task, WORK_NOPS, turns);
	return scale(turns, ns, task_cpu_time(task) - start);
}

CASE(estimates,
     .claim = "each of a cgroup's multiplexed counts, scaled, is near the derived count",
     .needs = NEEDS(pmu, live_counters, cgroups, settling), .rules = "scaled_estimate scaled_clock",
     .exclusive = true,
     .guards = GUARDS({ "e4c7c401c6b9", "perf: Update cgroup time when rotating multiplexed events",
			"7.3", "*_estimate" }))
{
	case_pin(0);

	int events = 2 * usable_counters();
	struct cgroup *cgroup = cgroup_make(NULL);
	struct task *task = puppet_spawn_in(cgroup);
	struct counter *counters[2 * MAX_GROUP];
	s64 turns = turns_for(task, warm_up_for_estimates(task, events));
	struct reading *got = allocate(events * sizeof(*got));
	s64 due;

	task_settle(task);
	for (int i = 0; i < events; i++) {
		counters[i] = cgroup_counter(cgroup, "instructions",
					     .attr.read_format = PERF_FORMAT_GROUP);
		cgroup_counter(cgroup, "cpu-clock", .group = counters[i]);
	}
	due = meter_work(&meter_instructions, task, turns);
	task_settle(task);
	for (int i = 0; i < events; i++)
		got[i] = counter_read(counters[i]);
	check_estimates(got, events, due);
}
