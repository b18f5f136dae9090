/* SPDX-License-Identifier: GPL-2.0-only */
/* The model's tasks and events, and the totals that are due from each event. */
#ifndef HARNESS_EXPLORE_MODEL_STATE_H
#define HARNESS_EXPLORE_MODEL_STATE_H

#include "explore/model/scenario.h"

#define UNBOUNDED (INT64_MAX / 4)
#define ANY ((struct range){ 0, UNBOUNDED })
#define ZERO ((struct range){ 0, 0 })

struct range {
	s64 low, high;
};

static inline struct range exactly(s64 value)
{
	return (struct range){ value, value };
}

enum quantity {
	Q_COUNT,
	Q_ENABLED,
	Q_RUNNING,
	Q_WAITING, /* time enabled less time running */
	TOTALS,
	Q_SAMPLES = TOTALS,
	Q_FORKS,
	Q_EXITS,
	Q_COMMS,
	Q_READS,
	Q_WRONG_RECORDS, /* with a pid, tid or id that is not that of its step and event */
	RECORDS_END,
	Q_MEMBERS = RECORDS_END,
	Q_WRONG_ID,
	Q_LOST,
	/* Differences between two values that the kernel gives at one time. */
	Q_CLOCK_LEAD, /* a task-clock's count less its time running */
	Q_MEMBER_LEAD, /* a member's count less its leader's */
	Q_PAGE_COUNT, /* what read() gives less what the user page has */
	Q_PAGE_ENABLED,
	Q_PAGE_RUNNING,
	Q_ERRNO,
	QUANTITIES
};

/* With `since_read`, the range is of the growth since the last read that gave this quantity. */
struct due {
	struct range range;
	bool since_read;
};

/* In rising order, so that a member has the lesser of its own and its leader's. */
enum state { ABSENT, OFF, EITHER, ON };

/* An event has a copy in its own task, and in each task that inherited it. */
struct copy {
	enum state state;
	enum state at_exec; /* what an exec raises it to */
};

struct model_event {
	bool used, open;
	struct step args; /* how it was opened, with today's leader and period */
	int opened_at;
	struct copy copy[MAX_TASKS]; /* an event on a CPU or a cgroup has the first */
	int copies, ended_copies, first_exec_at;
	bool on_before_exec; /* an exec has used up enable_on_exec in a copy that was enabled */
	int filter; /* a task, or NONE */
	bool filter_excepts;
	int slices; /* in which it was on */
	bool out_of_step; /* it may have been on for part of one, or its leader without it */
	bool was_reset;
	bool had_counter; /* a group that it was in needed one */
	bool may_lose_samples; /* other programs could have filled its ring */
	bool throttled; /* it may have been, for its own overflows or for those of its group */
	struct due total[TOTALS];
	struct range samples; /* under earlier periods */
	struct range sampled; /* events under this one */
	struct range records[RECORDS_END]; /* from Q_FORKS on */
	bool may_swap; /* a context swap may have given the original to another task */
};

struct model_task {
	bool used, alive;
	int process; /* the task that it began with */
	int id; /* the task whose thread id it has: an exec takes over the process's */
	int cpu, cgroup, born_at;
	int waiter; /* the parent that stays in vfork() until it exits, or NONE */
};

struct model {
	bool alone; /* no other program runs on this machine */
	int counters; /* how many instruction events can count at once */
	bool exact; /* the counters start and stop together, at an instruction a nanosecond */
	int steps;
	s64 step_ns; /* the most that the current step has taken */
	s64 longest_step_ns;
	bool long_step; /* one task has had its CPU for a whole rotation */
	bool pinned_ran[SCENARIO_CPUS]; /* a task with pinned events has run there in this step */
	struct model_task task[MAX_TASKS];
	struct model_event event[MAX_EVENTS];
	bool dying[CGROUPS][SCENARIO_CPUS]; /* nobody can tell when a task has finished its exit */
};

#define for_each_task(t, model)             \
	for (int t = 0; t < MAX_TASKS; t++) \
		if ((model)->task[t].alive)

#define for_each_event(e, model)             \
	for (int e = 0; e < MAX_EVENTS; e++) \
		if ((model)->event[e].open)

#endif
