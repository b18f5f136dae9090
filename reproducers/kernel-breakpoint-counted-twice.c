// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hw_breakpoint.h>

TEST(kernel_breakpoint_counted_twice)
{
	FILE *symbols = fopen("/proc/kallsyms", "r");
	unsigned long address = 0;
	char line[512];
	int fd;

	while (symbols && !address && fgets(line, sizeof(line), symbols))
		if (strstr(line, " __arm64_sys_getppid\n"))
			address = strtoul(line, NULL, 16);
	if (!address)
		SKIP(return, "this is no arm64 kernel, or it hides its symbols");
	move_to_cpu(0);
	fd = perf_open(ATTR(.type = PERF_TYPE_BREAKPOINT, .bp_type = HW_BREAKPOINT_X,
		.bp_addr = address, .bp_len = 4), -1, 0, -1, 0);

	/* So many that some ticks come while a hit is handled.  Nothing else may call getppid(). */
	do_syscalls(100000);
	EXPECT_EQ(count_of(fd), 100000);
}
