// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf_event_open(2), as arithmetic.  An event counts what a task does while
 * the task's copy of it is on.  Where the manual page leaves a choice, the
 * range has room for each answer.  Nothing here calls the kernel.  predict.c
 * turns these totals into what a read must give.
 */
#include "explore/model/model.h"

#include <string.h>
#include <sys/param.h>

/* No CPU does the nine instructions of a turn in less than a sixteenth of a nanosecond. */
#define MAX_TURNS_IN_A_NS 16
#define MAX_INSTRUCTIONS_IN_A_NS 64
/* No system call, exception, switch or wakeup is over sooner. */
#define MIN_EVENT_NS 10
/* Long enough for every event to have a turn, at the slowest tick. */
#define ROTATION_NS (MAX_EVENTS * 10 * MSEC)

/* A task's time on one CPU, and what it did there. */
struct slice {
	int task, work, turns;
	struct cost cost;
	bool migrated;
};

static void add_range(struct range *sum, struct range more, enum state state)
{
	if (state == ON)
		sum->low += more.low;
	if (state >= EITHER)
		sum->high = MIN(sum->high + more.high, UNBOUNDED);
}

/* While the leader is disabled, none of its group counts. */
static enum state state_of(const struct model *model, int event, int copy)
{
	return MIN(model->event[event].copy[copy].state,
		   model->event[leader_of(model, event)].copy[copy].state);
}

static bool is_within(int cgroup, int outer)
{
	return cgroup == outer || (cgroup == CGROUP_A_B && outer == CGROUP_A);
}

static s64 turns_of(const struct slice *slice, int work)
{
	return slice->work == work ? slice->turns : 0;
}

/* Each slice begins or ends in the kernel, but a long loop of nops is mostly outside it. */
static struct range kernel_instructions(const struct model *model, const struct slice *slice)
{
	s64 ns = MIN(slice->cost.ns.high, UNBOUNDED / MAX_INSTRUCTIONS_IN_A_NS + 1);

	return (struct range){ 1, model->long_step ? slice->cost.instructions.high / 4 :
						     ns * MAX_INSTRUCTIONS_IN_A_NS };
}

/* What an event of this kind sees of a slice. */
static struct range seen_by(const struct model *model, const struct step *args,
			    const struct slice *slice)
{
	bool user = !(args->flags & F_EXCLUDE_USER);
	struct range faults = exactly(turns_of(slice, user ? WORK_FAULTS : WORK_COPIES));

	add_range(&faults, slice->cost.faults, ON);
	return (struct range[KINDS]){
		[KIND_SYSCALLS] = exactly(turns_of(slice, WORK_SYSCALLS)),
		[KIND_WRITES] = exactly(user * turns_of(slice, WORK_WRITES)),
		[KIND_ACCESSES] =
			exactly(turns_of(slice, WORK_WRITES) + turns_of(slice, WORK_READS)),
		[KIND_VISITS] = exactly(turns_of(slice, WORK_VISITS)),
		[KIND_FAULTS] = faults,
		[KIND_INSTRUCTIONS] =
			user ? slice->cost.instructions : kernel_instructions(model, slice),
		[KIND_SWITCHES] = slice->cost.switches,
		[KIND_MIGRATIONS] = exactly(slice->migrated),
		[KIND_TASK_CLOCK] = slice->cost.ns,
		[KIND_CPU_CLOCK] = slice->cost.ns,
	}[args->kind];
}

/*
 * A wakeup fires on the waker's CPU, which is CPU 0, or on that of the task.  It reaches an event
 * for any CPU only if the task is still running.
 */
static struct range wakeups_seen(const struct model_event *event, const struct model_task *task,
				 struct range wakeups)
{
	if (event->filter != task->id)
		return ANY;
	if (task->cpu)
		return (struct range){ 0, wakeups.high };
	if (event->args.cpu != 0)
		return wakeups.high == UNBOUNDED ? ANY : ZERO;
	return wakeups;
}

/* Where nothing has counted the events, as with other programs', the time still bounds them. */
static void add_count(const struct model *model, struct model_event *event, struct range events,
		      enum state state)
{
	s64 ns = model->step_ns;

	event->may_lose_samples |= events.high >= UNBOUNDED && state >= EITHER;
	if (events.high >= UNBOUNDED && ns < UNBOUNDED)
		events.high = events.low + (event->args.kind == KIND_INSTRUCTIONS ?
						    ns * MAX_INSTRUCTIONS_IN_A_NS :
						    1 + ns / MIN_EVENT_NS);
	add_range(&event->total[Q_COUNT].range, events, state);
	add_range(&event->sampled, events, state);
}

/* Books time in which the event could run, and returns whether it counts then. */
static enum state account_time(struct model *model, int e, struct range ns, enum state state)
{
	struct due *total = model->event[e].total;

	add_range(&total[Q_ENABLED].range, ns, state);
	if (is_multiplexed(model, e)) {
		add_range(&total[Q_WAITING].range, ns, MIN(state, EITHER));
		ns.low = ns.low && gets_a_turn(model, e);
	}
	add_range(&total[Q_RUNNING].range, ns, state);
	return is_multiplexed(model, e) || model->event[e].throttled ? MIN(state, EITHER) : state;
}

/* A task runs.  Only then do the clocks of its events, and of its cgroup's, move. */
static void run_task(struct model *model, const struct slice *slice)
{
	const struct model_task *task = &model->task[slice->task];

	model->pinned_ran[task->cpu] |= has_pinned_events(model, slice->task);
	allow_for_throttling(model, slice->cost.instructions.high);
	for_each_event(e, model) {
		struct model_event *event = &model->event[e];
		const struct step *args = &event->args;
		enum state state = state_of(model, e, args->other == NONE ? 0 : slice->task);
		bool here = args->cpu == NONE || args->cpu == task->cpu;
		bool passes = event->filter == NONE ||
			      (event->filter == task->id) != event->filter_excepts;

		if (args->cgroup != NONE && !(here && is_within(task->cgroup, args->cgroup)))
			continue;
		event->slices += state == ON;
		event->out_of_step |= state == EITHER;
		if (args->kind == KIND_WAKEUPS)
			add_count(model, event, wakeups_seen(event, task, slice->cost.wakeups),
				  state);
		here &= !is_shut_out(model, e, slice->task);
		if (!here && args->other != NONE) {
			add_range(&event->total[Q_ENABLED].range, slice->cost.ns, state);
			add_range(&event->total[Q_WAITING].range, slice->cost.ns, state);
		}
		if (!here)
			continue;
		state = account_time(model, e, is_on_cpu_alone(args) ? ZERO : slice->cost.ns,
				     state);
		if (passes && !(is_on_cpu_alone(args) && is_clock(args->kind)))
			add_count(model, event, seen_by(model, args, slice), state);
	}
}

/* Time passes.  An event on a CPU runs all the while, and sees other programs too. */
static void elapse(struct model *model, struct range ns)
{
	allow_for_throttling(model, 0);
	for_each_event(e, model) {
		struct model_event *event = &model->event[e];
		const struct step *args = &event->args;
		enum state state = state_of(model, e, 0);
		bool ours_alone = args->kind == KIND_DUMMY ||
				  (args->kind <= KIND_VISITS && model->alone) ||
				  (event->filter != NONE && !event->filter_excepts);
		bool dying = false;

		for (int c = 0; c < CGROUPS && args->cgroup != NONE; c++)
			dying |= is_within(c, args->cgroup) && model->dying[c][args->cpu];
		if (!is_on_cpu_alone(args) && !dying)
			continue;
		if (dying)
			state = MIN(state, EITHER);
		state = account_time(model, e, ns, state);
		if (is_clock(args->kind))
			add_count(model, event, ns,
				  gives_way(model, e) ? MIN(state, EITHER) : state);
		else if (dying ? args->kind == KIND_SWITCHES : !ours_alone)
			add_count(model, event, ANY, state);
	}
}

/* Whether the event's copy in a task is on, and on the task's CPU and cgroup. */
static enum state listens_to(const struct model *model, int e, int t)
{
	const struct model_task *task = &model->task[t];
	const struct step *args = &model->event[e].args;
	int copy = args->other == NONE ? 0 : t;

	if ((args->cpu != NONE && args->cpu != task->cpu) ||
	    (args->cgroup != NONE && !is_within(task->cgroup, args->cgroup)))
		return OFF;
	/* A disabled leader stops its members' counts.  Nothing says that it stops their records.
	 */
	return MIN(model->event[e].copy[copy].state, MAX(state_of(model, e, copy), EITHER));
}

/* A task forks, exits or execs.  The kernel sends forks and exits to those who ask for names too.
 */
static void write_record(struct model *model, int t, enum quantity what)
{
	int flag = what == Q_COMMS ? F_COMM_RECORDS : F_TASK_RECORDS;

	for_each_event(e, model) {
		struct model_event *event = &model->event[e];
		enum state asked = what == Q_COMMS ? OFF : EITHER;

		if (event->args.flags & flag)
			asked = ON;
		add_range(&event->records[what], exactly(1), MIN(asked, listens_to(model, e, t)));
	}
}

/* A parent swaps contexts only with a child that has inherited all of its events. */
static bool passes_all_on(const struct model *model, int parent)
{
	for_each_event(e, model)
		if (model->event[e].args.other == parent &&
		    model->event[e].copy[parent].state != ABSENT &&
		    !(model->event[e].args.flags & F_INHERIT))
			return false;
	return true;
}

/* A child gets a copy of each inherited event that its parent has, in the state that it has. */
static void clone_task(struct model *model, int parent, int child, enum op op)
{
	struct model_task *task = &model->task[child];
	bool thread = op == OP_THREAD;

	*task = model->task[parent];
	task->id = child;
	task->born_at = model->steps;
	task->waiter = op == OP_VFORK ? parent : NONE;
	if (!thread)
		task->process = child;
	write_record(model, parent, Q_FORKS);
	for_each_event(e, model) {
		struct model_event *event = &model->event[e];

		if ((event->args.flags & F_INHERIT) && event->copy[parent].state != ABSENT &&
		    (thread || !(event->args.flags & F_INHERIT_THREAD))) {
			event->copy[child] = event->copy[parent];
			event->copies++;
			event->may_swap |=
				event->args.other == parent && passes_all_on(model, parent);
		}
	}
}

/* What a copy has counted stays in the event's totals.  With inherit_stat it may report that. */
static void end_copy(struct model_event *event, int task, enum state reports)
{
	if (event->args.other == NONE || event->copy[task].state == ABSENT)
		return;
	if ((event->args.flags & F_INHERIT_STAT) && (task != event->args.other || event->may_swap))
		add_range(&event->records[Q_READS], exactly(1), reports);
	event->copy[task] = (struct copy){ ABSENT, ABSENT };
	event->ended_copies++;
}

static void end_task(struct model *model, int t, struct range ns, struct range instructions)
{
	struct model_task *task = &model->task[t];

	/* Its accounts in /proc end with it.  It has two pages that it might fault on. */
	run_task(model, &(struct slice){ .task = t,
					 .work = NONE,
					 .cost = { instructions, { 0, 2 }, ANY, ANY, ns } });
	write_record(model, t, Q_EXITS);
	for_each_event(e, model)
		end_copy(&model->event[e], t, MAX(listens_to(model, e, t), EITHER));
	if (task->cgroup != NONE)
		model->dying[task->cgroup][task->cpu] = true;
	task->alive = false;
}

static void exec_task(struct model *model, int t, struct range ns)
{
	for_each_task(other, model)
		if (other != t && model->task[other].process == model->task[t].process)
			end_task(model, other, ns, ZERO);
	model->task[t].id = model->task[t].process;

	for_each_event(e, model) {
		struct model_event *event = &model->event[e];
		struct copy *copy = &event->copy[t];

		if (event->args.flags & F_REMOVE_ON_EXEC)
			end_copy(event, t, EITHER);
		if (copy->at_exec == ABSENT)
			continue;
		event->on_before_exec |= copy->state > OFF;
		copy->state = MAX(copy->state, copy->at_exec);
		/* "The next exec enables."  Nothing says whose next exec that is for an inherited
		 * copy. */
		copy->at_exec = event->args.flags & F_INHERIT ? EITHER : ABSENT;
		event->first_exec_at = event->first_exec_at ?: model->steps;
	}
	write_record(model, t, Q_COMMS);
}

static void open_event(struct model *model, const struct step *step)
{
	struct model_event *event = &model->event[step->event];

	*event = (struct model_event){ .used = true,
				       .open = true,
				       .args = *step,
				       .opened_at = model->steps,
				       .copies = 1,
				       .may_lose_samples =
					       step->other == NONE && (step->flags & F_RECORDS),
				       .filter = NONE };
	if (step->kind == KIND_WAKEUPS)
		event->filter = model->task[step->other].id;
	event->copy[step->other == NONE ? 0 : step->other] = (struct copy){
		.state = step->flags & F_DISABLED ? OFF : ON,
		.at_exec = step->flags & F_ENABLE_ON_EXEC ? ON : ABSENT,
	};
}

/* A CPU's group may have to wait while it is moved to the PMU of a new hardware member. */
static void regroup(struct model *model, const struct step *step, struct range ns)
{
	if (step->op != OP_OPEN || step->kind != KIND_INSTRUCTIONS || !is_on_cpu_alone(step))
		return;
	for_each_event(e, model)
		if (leader_of(model, e) == step->leader)
			add_range(&model->event[e].total[Q_WAITING].range, ns, EITHER);
}

/* The members of a closed leader go on alone. */
static void close_event(struct model *model, int closed)
{
	int leader = leader_of(model, closed);

	for_each_event(e, model)
		model->event[e].had_counter |=
			leader_of(model, e) == leader && counters_of(model, leader);
	model->event[closed].open = false;
	for_each_event(e, model)
		if (model->event[e].args.leader == closed)
			model->event[e].args.leader = NONE;
}

/* An ioctl acts on every copy. */
static void ioctl_event(struct model_event *event, const struct step *step)
{
	if (step->op == OP_RESET) {
		event->total[Q_COUNT] = (struct due){};
		event->was_reset = true;
	} else if (step->op == OP_PERIOD) {
		event->samples = samples_of(event);
		event->sampled = ZERO;
		event->args.period = step->period;
	} else if (step->op == OP_FILTER) {
		event->filter = step->other;
		event->filter_excepts = step->flags & F_EXCEPT;
	} else {
		bool on = step->op == OP_ENABLE || step->op == OP_ENABLE_ALL ||
			  (step->op == OP_MODIFY && !(step->flags & F_DISABLED));

		event->out_of_step |= step->task != NONE && event->args.leader != NONE;
		if (step->op == OP_MODIFY)
			event->args.kind = step->kind;
		for (int t = 0; t < MAX_TASKS; t++)
			if (event->copy[t].state != ABSENT)
				event->copy[t].state = on ? ON : OFF;
	}
}

static void call_on_event(struct model *model, const struct step *step,
			  struct predictions *predictions)
{
	int members[MAX_MEMBERS] = { step->event };
	int size = step->flags & F_GROUP ? group_of(model, step->event, members) : 1;

	if (step->op == OP_OPEN)
		open_event(model, step);
	else if (step->op == OP_CLOSE)
		close_event(model, step->event);
	else if (step->op == OP_READ)
		predict_read(model, step, predictions);
	else if (step->event != NONE)
		for (int i = 0; i < size; i++)
			ioctl_event(&model->event[members[i]], step);
	else
		for_each_event(e, model)
			ioctl_event(&model->event[e], step);
}

void model_begin(struct model *model, bool alone)
{
	*model = (struct model){
		.alone = alone,
		.counters = COUNTERS,
		.exact = true,
		.task = { { .used = true, .alive = true, .cgroup = NONE, .waiter = NONE } }
	};
}

/* Any program that takes the step has costs within these. */
static struct measured unmeasured(const struct step *step)
{
	struct range wakeups = { step->op == OP_WORK, UNBOUNDED };
	struct cost cost = { { MAX(step->turns, 1), UNBOUNDED }, ANY, ANY, wakeups, ANY };

	return (struct measured){ { 1, UNBOUNDED }, { cost, cost } };
}

static struct slice slice_of(const struct step *step, struct cost cost)
{
	int turns = MAX(step->turns, 0);

	cost.ns.low = MAX(cost.ns.low, 1 + turns / MAX_TURNS_IN_A_NS);
	return (struct slice){ step->task, step->work, turns, cost, false };
}

struct predictions model_step(struct model *model, const struct step *step,
			      const struct measured *measured)
{
	struct measured known = measured ? *measured : unmeasured(step);
	struct slice first = slice_of(step, known.slice[0]),
		     second = slice_of(step, known.slice[1]);
	struct range some = { 1, known.ns.high }, part = { 0, known.ns.high };
	struct predictions predictions = {};
	int t = step->task;

	model->steps++;
	memset(model->pinned_ran, 0, sizeof(model->pinned_ran));
	model->step_ns = known.ns.high;
	model->longest_step_ns = MAX(model->longest_step_ns, model->step_ns);
	model->long_step = model->alone && step->op == OP_WORK && step->work == WORK_NOPS &&
			   step->other == NONE && known.ns.low >= ROTATION_NS;
	if (t != NONE && step->op != OP_EXIT && task_runs(step))
		run_task(model, &first);

	switch (step->op) {
	case OP_FORK:
	case OP_THREAD:
	case OP_VFORK:
		clone_task(model, t, step->other, step->op);
		/* fall through */
	case OP_WORK:
		second.task = step->other;
		break;
	case OP_EXEC:
		exec_task(model, t, some);
		break;
	case OP_MOVE:
		second.migrated = model->task[t].cpu != step->cpu;
		model->task[t].cpu = step->cpu;
		break;
	case OP_EXIT:
		end_task(model, t, some, first.cost.instructions);
		second.task = model->task[t].waiter;
		break;
	case OP_ENTER:
		for_each_task(thread, model)
			if (model->task[thread].process == model->task[t].process)
				model->task[thread].cgroup = step->cgroup;
		break;
	default:
		elapse(model, part);
		regroup(model, step, part);
		call_on_event(model, step, &predictions);
	}

	if (second.task != NONE && task_runs(step))
		run_task(model, &second);
	elapse(model, is_call(step) ? part : known.ns);
	return predictions;
}
