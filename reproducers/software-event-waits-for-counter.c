// SPDX-License-Identifier: GPL-2.0-only
TEST(software_event_waits_for_counter)
{
	int leader, sibling;

	move_to_cpu(0);
	leader = perf_open(ATTR(HARDWARE(INSTRUCTIONS)), 0, -1, -1, 0);
	sibling = perf_open(ATTR(GETPPID), 0, -1, leader, 0);
	close(leader);
	/* This keeps out other hardware events, but must not keep out a tracepoint. */
	perf_open(ATTR(HARDWARE(INSTRUCTIONS), .pinned = 1, .exclusive = 1), 0, -1, -1, 0);
	do_syscalls(20);
	EXPECT_EQ(count_of(sibling), 20);
}
