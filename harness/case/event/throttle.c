// SPDX-License-Identifier: GPL-2.0-only
#include "case/event/throttle.h"

#include <string.h>
#include <sys/param.h>

#include "case/check.h"
#include "case/task/host.h"

#define SAMPLE_RATE "kernel/perf_event_max_sample_rate"
#define WATCHDOG "kernel/nmi_watchdog"
#define MAX_SPINS 1000
#define SHORTEST_STRETCHED 300000
/* A turn of the loop of nops in each cycle, at 7 GHz.  An emulated CPU does one. */
#define MAX_INSTRUCTIONS_A_NS 64

static bool throttling_expected;

static s64 ticks_a_second(void)
{
	return (SECOND + tick_ns() / 2) / tick_ns();
}

s64 sample_rate_limit(void)
{
	return sysctl_get(SAMPLE_RATE);
}

s64 samples_per_tick(void)
{
	return howmany(sample_rate_limit(), ticks_a_second());
}

void set_samples_per_tick(s64 samples)
{
	s64 watchdog;

	/*
	 * At one a tick the watchdog's first overflow throttles it.  Its handler then
	 * clears the mark of that, so no tick starts it again.
	 */
	if (samples == 1 && !read_number("/proc/sys/" WATCHDOG, &watchdog) && watchdog)
		sysctl_set(WATCHDOG, 0);
	expect_throttling();
	sysctl_set(SAMPLE_RATE, samples * ticks_a_second());
}

/* Half of the rate that the limit allows, since a CPU that idles for a moment may skip a tick. */
static s64 least_interval_ns(void)
{
	return 2 * tick_ns() / MAX(samples_per_tick() - 1, 1);
}

s64 stretched(s64 amount)
{
	/* Once, so that a period and its work agree even if the kernel lowers the limit. */
	static s64 factor;

	if (!factor) {
		s64 speed = strcmp(this_machine()->hypervisor, "tcg") ? MAX_INSTRUCTIONS_A_NS : 1;

		factor = samples_per_tick() >= SAMPLING_PER_TICK ?
				 1 :
				 howmany(least_interval_ns() * speed, SHORTEST_STRETCHED);
	}
	return amount * factor;
}

s64 stretched_ns(s64 period)
{
	s64 least = least_interval_ns();

	while (period < least)
		period *= 2;
	return period;
}

s64 unthrottled(s64 overflows)
{
	return MIN(overflows, samples_per_tick() - 2);
}

s64 rate_of_calls(struct task *task, s64 calls)
{
	s64 start = now_ns();

	task_work(task, WORK_SYSCALLS, calls);
	return SECOND / (now_ns() - start + 1) + 1;
}

bool spin_for_throttling(struct task *task, s64 ns)
{
	static int spins, late, tried;

	if (++spins > MAX_SPINS) {
		judge_timers(late, tried);
		return false;
	}
	task_spin(task, ns);
	/* A sound kernel with prompt timers is through before the first of these. */
	if (spins > MAX_SPINS / 10 && spins % 5 == 0) {
		late += timer_is_late();
		tried++;
	}
	return true;
}

void expect_throttling(void)
{
	throttling_expected = true;
}

void notice_throttling(const char *event)
{
	if (!throttling_expected)
		case_disturbed(
			"the kernel throttled %s: kernel.perf_event_max_sample_rate is %" PRId64
			", and a CPU with nohz_full reaches any limit",
			event, sample_rate_limit());
}
