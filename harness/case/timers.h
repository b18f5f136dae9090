/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's tick, and whether its timers fire on time. */
#ifndef HARNESS_CASE_TIMERS_H
#define HARNESS_CASE_TIMERS_H

#include "case/check.h"

/* The length of the kernel's tick. */
s64 tick_ns(void);

/* Disturbs the case if timers fire late, as where QEMU's threads wait for each other. */
void notice_late_timers(void);
/* Its two halves, for a case that tries a timer now and then during its work. */
bool timer_is_late(void);
void judge_timers(int late, int tried);

#endif
