/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel throttles an event that overflows too often between two ticks.  Its
 * limit is the machine's, and sinks by itself on a server that has run for long.
 */
#ifndef HARNESS_CASE_EVENT_THROTTLE_H
#define HARNESS_CASE_EVENT_THROTTLE_H

#include "case/task/task.h"
#include "case/timers.h"

/* What the needs `sampling` and `slow_sampling` promise of samples_per_tick(). */
#define SAMPLING_PER_TICK 20
#define SLOW_SAMPLING_PER_TICK 4

/* Each hit counts the nanoseconds that a task has run, and so can fill many periods. */
#define RUNTIME_TRACEPOINT "sched:sched_stat_runtime"

/* kernel.perf_event_max_sample_rate */
s64 sample_rate_limit(void);
/* The overflow of a tick at which an event is throttled. */
s64 samples_per_tick(void);
/* For every program on the machine, so it needs `throttling`.  It implies expect_throttling(). */
void set_samples_per_tick(s64 samples);

/*
 * Makes a period of 300,000 instructions or more, and the nops that go with it,
 * long enough not to be throttled.  With the need `sampling` it changes nothing.
 */
s64 stretched(s64 amount);
/* The same for the period of a clock. */
s64 stretched_ns(s64 period);
/* So many overflows in quick succession, or as many as are not throttled. */
s64 unthrottled(s64 overflows);

/* How often a second the task can make so many system calls.  Lockdep makes it far less. */
s64 rate_of_calls(struct task *task, s64 calls);

/*
 * Has the task spin while the case waits for a fast clock to be throttled.  After
 * a thousand calls it returns false, or disturbs the case if timers fired late.
 */
bool spin_for_throttling(struct task *task, s64 ns);

/* Unless a case has called this, to collect a PERF_RECORD_THROTTLE disturbs it. */
void expect_throttling(void);
void notice_throttling(const char *event);

#endif
