// SPDX-License-Identifier: GPL-2.0-only
/*
 * A watchpoint of any length and place counts an access of any width once if
 * they share a byte.  That includes what the kernel does for a system call.
 */
#include "case.h"

AFFECTS(corner, self, rr);

/* The watchpoints lie in the middle word. */
#define WORD 8
#define BYTES (3 * WORD)

static volatile union {
	u8 one[BYTES];
	u16 two[BYTES / 2];
	u32 four[BYTES / 4];
	u64 eight[BYTES / 8];
} memory __attribute__((aligned(64)));

static const char *breakpoint_at(const volatile void *address, int length)
{
	return text("breakpoint/config1=%#" PRIxPTR ",config2=%d/", (uintptr_t)address, length);
}

#define TOUCH(place, store) ((store) ? (void)((place) = 1) : (void)(place))

static void touch(int first, int width, bool store)
{
	if (width == 1)
		TOUCH(memory.one[first], store);
	else if (width == 2)
		TOUCH(memory.two[first / 2], store);
	else if (width == 4)
		TOUCH(memory.four[first / 4], store);
	else
		TOUCH(memory.eight[first / 8], store);
}

/* Returns how many of all the aligned accesses the watchpoint gets wrong. */
static int wrong_accesses(struct counter *counter, int start, int length, bool store, bool counts)
{
	s64 before = counter_value(counter);
	int wrong = 0;

	for (int width = 1; width <= WORD; width *= 2) {
		for (int first = 0; first < BYTES; first += width) {
			bool overlaps = first < start + length && start < first + width;
			s64 after;

			touch(first, width, store);
			after = counter_value(counter);
			wrong += after - before != (counts && overlaps);
			before = after;
		}
	}
	return wrong;
}

TABLE(types, int type;);
ROW(types, write, .type = HW_BREAKPOINT_W);
ROW(types, access, .type = HW_BREAKPOINT_RW);

CASES(types, overlap,
      .claim = "a watchpoint counts each access that shares a byte with it, and no other",
      .needs = NEEDS(breakpoints))
{
	for (int length = 1; length <= WORD; length *= 2) {
		for (int start = WORD; start < 2 * WORD; start += length) {
			struct counter *counter =
				counter_open(task_self(), breakpoint_at(&memory.one[start], length),
					     .attr.bp_type = row->type);
			const char *name = text("length_%d_at_%d", length, start - WORD);

			CHECK_EXACT(text("%s_wrong_stores", name),
				    wrong_accesses(counter, start, length, true, true), 0);
			CHECK_EXACT(text("%s_wrong_loads", name),
				    wrong_accesses(counter, start, length, false,
						   row->type & HW_BREAKPOINT_R),
				    0);
			counter_close(counter);
		}
	}
}

TABLE(scopes, enum scope scope; int user, kernel;);
ROW(scopes, both, .scope = SCOPE_ALL, .user = 1, .kernel = 20,
    .needs = NEEDS(watchpoints_in_copies));
ROW(scopes, user, .scope = SCOPE_USER, .user = 1);
ROW(scopes, kernel, .scope = SCOPE_KERNEL, .kernel = 20, .needs = NEEDS(watchpoints_in_copies));

CASES(scopes, in_system_call,
      .claim = "a hit in a copy to user memory is sampled as the kernel's, with the watched address",
      .needs = NEEDS(breakpoints, kernel_events))
{
	const volatile u32 *word = &memory.four[2];
	int in_kernel = 0, in_user = 0, at_word = 0;
	struct counter *counter;
	struct records records;

	/* The page must be there, or the kernel's first write would be tried twice. */
	touch(WORD, 4, true);
	counter = counter_open(task_self(), breakpoint_at(word, 4), .attr.bp_type = HW_BREAKPOINT_W,
			       .scope = row->scope, .attr.sample_period = 1, .pages = 1,
			       .attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR);
	touch(WORD, 4, true);
	/* It writes each of its two results in one access. */
	for (int i = 0; i < 20; i++)
		MUST(syscall(SYS_getcpu, word, word + 1, NULL));
	records = counter_records(counter);
	for_each_record(record, &records) {
		int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;

		in_kernel += mode == PERF_RECORD_MISC_KERNEL && (s64)record->ip < 0;
		in_user += mode == PERF_RECORD_MISC_USER && (s64)record->ip > 0;
		at_word += record->addr == (uintptr_t)word;
	}
	CHECK_EXACT("count", counter_value(counter), row->user + row->kernel);
	CHECK_EXACT("kernel_samples", in_kernel, row->kernel);
	CHECK_EXACT("user_samples", in_user, row->user);
	CHECK_EXACT("samples_at_word", at_word, row->user + row->kernel);
}

/* It is on a CPU, as arm64 has no breakpoints of a task in the kernel.  Only there is it alone. */
static struct counter *open_in_kernel(u64 address, u64 period)
{
	return counter_open(NULL, breakpoint_at((void *)address, sizeof(long)),
			    .attr.bp_type = HW_BREAKPOINT_X, .cpu = CPU(case_pin(0)),
			    .scope = SCOPE_KERNEL, .attr.sample_period = period, .pages = 1,
			    .attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID);
}

CASE(kernel_function,
     .claim = "a breakpoint on a kernel function samples each call, at the function's address",
     .needs = NEEDS(breakpoints, kprobes, kernel_symbols, guest))
{
	u64 address = kernel_address_of(SYSCALL_FUNCTION(getppid));
	struct counter *counter = open_in_kernel(address, 7);
	struct task *task = puppet_spawn();
	const struct record *samples;

	task_work(task, WORK_SYSCALLS, 20);
	CHECK_EXACT("count", counter_value(counter), 20);
	samples = take_samples("samples", counter, 2);
	CHECK_EXACT("ip", samples[1].ip, address);
	CHECK_EXACT("tid", samples[1].tid, task->tid);
}

/* The calls go on for 40 ticks, of which many come while a hit is being handled. */
CASE(kernel_interrupted,
     .claim = "a breakpoint on a kernel function counts a call once though an interrupt comes",
     .needs = NEEDS(breakpoints, kprobes, kernel_symbols, guest))
{
	struct counter *counter = open_in_kernel(kernel_address_of(SYSCALL_FUNCTION(getppid)), 0);
	struct task *task = puppet_spawn();
	s64 end = now_ns() + 40 * tick_ns(), calls = 0;

	do
		calls += meter_work(&meter_syscalls, task, 200);
	while (now_ns() < end);
	CHECK_EXACT("extra_hits", counter_value(counter) - calls, 0);
}

/* More often than any CPU has registers: a refusal must give its register back. */
static int refusal(const volatile void *address, int length, int type)
{
	int error = 0;

	for (int i = 0; i < 17; i++)
		error = open_errno(task_self(), breakpoint_at(address, length),
				   .attr.bp_type = type);
	return error;
}

CASE(refused,
     .claim = "a breakpoint that the CPU cannot hold is refused, and uses up no register",
     .needs = NEEDS(breakpoints))
{
	const volatile u8 *word = &memory.one[WORD];
	struct counter *counter;

	CHECK_EXACT("no_type", refusal(word, 8, HW_BREAKPOINT_EMPTY), EINVAL);
	CHECK_EXACT("every_type", refusal(word, 8, HW_BREAKPOINT_INVALID), EINVAL);
	CHECK_EXACT("write_and_execute", refusal(word, 8, HW_BREAKPOINT_W | HW_BREAKPOINT_X),
		    EINVAL);
	CHECK_EXACT("no_length", refusal(word, 0, HW_BREAKPOINT_W), EINVAL);
	CHECK_EXACT("nine_bytes", refusal(word, 9, HW_BREAKPOINT_W), EINVAL);
	CHECK_EXACT("kernel_address_without_kernel",
		    refusal((void *)0xffffffff80000000, 8, HW_BREAKPOINT_W), EINVAL);
#ifdef __x86_64__
	CHECK_EXACT("reads_alone", refusal(word, 8, HW_BREAKPOINT_R), EINVAL);
	CHECK_EXACT("three_bytes", refusal(word, 3, HW_BREAKPOINT_W), EINVAL);
	for (int length = 2; length <= WORD; length *= 2)
		CHECK_EXACT("misaligned", refusal(word + length / 2, length, HW_BREAKPOINT_W),
			    EINVAL);
#endif
	counter =
		counter_open(task_self(), breakpoint_at(word, 8), .attr.bp_type = HW_BREAKPOINT_W);
	touch(WORD, 8, true);
	CHECK_EXACT("count", counter_value(counter), 1);
}
