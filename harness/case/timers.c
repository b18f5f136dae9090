// SPDX-License-Identifier: GPL-2.0-only
#include "case/timers.h"

#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

s64 tick_ns(void)
{
	struct timespec resolution;

	MUST(clock_getres(CLOCK_MONOTONIC_COARSE, &resolution));
	return resolution.tv_nsec;
}

/* It spins, since an idle CPU may get on time what a busy one gets late. */
bool timer_is_late(void)
{
	const struct itimerspec soon = { .it_value.tv_nsec = 100 * USEC };
	int fd = MUST(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK));
	s64 late = -now_ns() - soon.it_value.tv_nsec;
	u64 expirations;

	MUST(timerfd_settime(fd, 0, &soon, NULL));
	while (read(fd, &expirations, sizeof(expirations)) < 0)
		;
	late += now_ns();
	close(fd);
	return late > tick_ns() / 8;
}

void judge_timers(int late, int tried)
{
	if (late > tried / 4)
		case_disturbed("%d of %d timers fired late: give the guest a host CPU of its own",
			       late, tried);
}

void notice_late_timers(void)
{
	int late = 0, tried;

	for (tried = 0; tried < 100; tried++)
		late += timer_is_late();
	judge_timers(late, tried);
}
