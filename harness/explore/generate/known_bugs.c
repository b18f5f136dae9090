// SPDX-License-Identifier: GPL-2.0-only
/*
 * The steps that lead into a known bug.  The model knows nothing of these, and
 * they do not depend on the kernel, so that a seed means the same everywhere.
 */
#include "explore/generate/known_bugs.h"

#include "explore/generate/needs.h"

static bool ends_task(const struct model *model, const struct step *step, int t)
{
	if (step->op == OP_EXEC)
		return t != step->task && model->task[t].process == model->task[step->task].process;
	return step->op == OP_EXIT && t == step->task;
}

/* An inherited copy ends while it is enabled and may not be running. */
static bool loses_time(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];
	int members[MAX_MEMBERS], size = group_of(model, e, members);
	bool shows = false;

	for (int i = 0; i < size; i++)
		shows |= !(model->event[members[i]].args.flags & F_NO_ENABLED);
	for_each_task(t, model)
		if (shows && event->copies > 1 && event->copy[t].state > OFF &&
		    ends_task(model, step, t) &&
		    (is_multiplexed(model, e) ||
		     (event->args.cpu != NONE && event->args.cpu != model->task[t].cpu)))
			return true;
	return false;
}

/* An exec removes an inherited copy that is enabled. */
static bool removes_copy(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];

	/* The other kinds of event add to their counts as they go. */
	bool shows = (event->args.flags & F_NO_TIMES) != F_NO_TIMES || is_clock(event->args.kind) ||
		     event->args.kind == KIND_INSTRUCTIONS;

	return shows && step->op == OP_EXEC && (event->args.flags & F_REMOVE_ON_EXEC) &&
	       event->copies > 1 && event->copy[step->task].state > OFF;
}

/* A task relies on enable_on_exec, and may hold a copy that was made after another's exec. */
static bool relies_on_spent_flag(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];

	if (step->op != OP_EXEC || !event->first_exec_at || event->copy[step->task].at_exec != ON ||
	    event->copy[step->task].state == ON)
		return false;
	for (int t = 0; t < MAX_TASKS; t++)
		if (model->task[t].born_at > event->first_exec_at)
			return true;
	return false;
}

/* A task relies on enable_on_exec, after another's exec found its own copy enabled. */
static bool relies_on_swapped_flag(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];

	return step->op == OP_EXEC && event->on_before_exec &&
	       event->copy[step->task].at_exec == ON && event->copy[step->task].state != ON;
}

static bool resets_ended_copies(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];

	return step->op == OP_RESET && event->copies > 1 && event->ended_copies &&
	       (e == step->event ||
		((step->flags & F_GROUP) && leader_of(model, e) == leader_of(model, step->event)));
}

/* A child gets two groups, and one of their events has inherit_stat. */
static bool inherits_stat_among_others(const struct model *model, const struct step *step)
{
	bool stat = false;
	int groups = 0;

	if (!creates_task(step))
		return false;
	for_each_event(e, model) {
		const struct model_event *event = &model->event[e];

		if ((event->args.flags & F_INHERIT) && event->copy[step->task].state != ABSENT) {
			stat |= event->args.flags & F_INHERIT_STAT;
			groups += event->args.leader == NONE;
		}
	}
	return stat && groups > 1;
}

static bool have_two_software_pmus(int kind, int other)
{
	static const char pmus[KINDS] = {
		[KIND_SYSCALLS] = 1,   [KIND_WRITES] = 2,    [KIND_ACCESSES] = 2, [KIND_VISITS] = 2,
		[KIND_TASK_CLOCK] = 3, [KIND_CPU_CLOCK] = 4, [KIND_WAKEUPS] = 1,
	};

	return kind != KIND_INSTRUCTIONS && other != KIND_INSTRUCTIONS && pmus[kind] != pmus[other];
}

/* A member is switched on while its group may be running. */
static bool starts_member_of_other_pmu(const struct model *model, const struct step *step)
{
	int members[MAX_MEMBERS], size;
	const struct step *leader;

	if (step->op == OP_OPEN && step->leader != NONE)
		return step->other == NONE && !(step->flags & F_DISABLED) &&
		       model->event[step->leader].copy[0].state != OFF &&
		       have_two_software_pmus(step->kind, model->event[step->leader].args.kind);
	if (step->op != OP_ENABLE && step->op != OP_MODIFY)
		return false;
	size = group_of(model, step->event, members);
	leader = &model->event[members[0]].args;
	if (leader->other != NONE && step->task == NONE)
		return false;
	for (int i = 1; i < size; i++) {
		const struct model_event *member = &model->event[members[i]];

		if ((members[i] == step->event || (step->flags & F_GROUP)) &&
		    (step->op == OP_MODIFY ||
		     member->copy[leader->other == NONE ? 0 : step->task].state != ON) &&
		    have_two_software_pmus(member->args.kind, leader->kind))
			return true;
	}
	return false;
}

static bool runs_in_cgroup(const struct model *model, const struct step *step, int cpu)
{
	return step->task != NONE && model->task[step->task].cgroup != NONE &&
	       model->task[step->task].cpu == cpu;
}

/* Whether a cgroup event is enabled on the CPU, outside the group of that leader. */
static bool watches_cgroups(const struct model *model, int cpu, int leader)
{
	for_each_event(e, model)
		if (model->event[e].args.cgroup != NONE && model->event[e].args.cpu == cpu &&
		    model->event[e].copy[0].state == ON && leader_of(model, e) != leader)
			return true;
	return false;
}

/* A task in a cgroup disables what may be its CPU's last cgroup event. */
static bool disables_in_cgroup(const struct model *model, const struct step *step)
{
	const struct step *args = step->op == OP_DISABLE ? &model->event[step->event].args : NULL;

	return args && args->cgroup != NONE && runs_in_cgroup(model, step, args->cpu) &&
	       !watches_cgroups(model, args->cpu, leader_of(model, step->event));
}

/* A CPU's first cgroup event is switched on while a task of a cgroup may run on its CPU. */
static bool starts_in_cgroup(const struct model *model, const struct step *step,
			     const struct step *args)
{
	if (args->cgroup == NONE)
		return false;
	for (int c = 0; c < CGROUPS; c++)
		if (model->dying[c][args->cpu])
			return true;
	return runs_in_cgroup(model, step, args->cpu) && !watches_cgroups(model, args->cpu, NONE);
}

static bool opens_in_cgroup(const struct model *model, const struct step *step)
{
	return step->op == OP_OPEN && starts_in_cgroup(model, step, step);
}

static bool enables_in_cgroup(const struct model *model, const struct step *step, int e)
{
	return (step->op == OP_ENABLE_ALL ||
		((step->op == OP_ENABLE || step->op == OP_MODIFY) && step->event == e)) &&
	       starts_in_cgroup(model, step, &model->event[e].args);
}

static bool has_had_event(const struct model *model, int t)
{
	for (int e = 0; e < MAX_EVENTS; e++)
		if (model->event[e].args.other != NONE && model->event[e].copy[t].state)
			return true;
	return false;
}

/* A task in a cgroup enables a cgroup's event on its CPU, and has had an event of its own. */
static bool enables_beside_task(const struct model *model, const struct step *step)
{
	const struct step *args = step->op == OP_ENABLE ? &model->event[step->event].args : NULL;

	return args && args->cgroup != NONE && runs_in_cgroup(model, step, args->cpu) &&
	       has_had_event(model, step->task);
}

/* Under a cgroup's event, a task's context is scheduled in with no change of cgroup. */
static bool restarts_in_cgroup(const struct model *model, const struct step *step, int e)
{
	const struct step *args = &model->event[e].args;
	bool pair = step->op == OP_WORK && step->other != NONE;

	if (args->cgroup == NONE || !task_runs(step) || !runs_in_cgroup(model, step, args->cpu))
		return false;
	if (pair)
		return has_had_event(model, step->task) || has_had_event(model, step->other);
	return has_had_event(model, step->task) &&
	       (creates_task(step) || step->op == OP_EXIT || step->op == OP_EXEC ||
		step->op == OP_ENABLE || step->op == OP_MODIFY);
}

/* A CPU that has only cgroup events gets a disabled one of its own. */
static bool joins_idle_context(const struct model *model, const struct step *step)
{
	bool cgroups = false, others = false;

	if (step->op != OP_OPEN || !is_on_cpu_alone(step) || !(step->flags & F_DISABLED))
		return false;
	for_each_event(e, model) {
		const struct step *args = &model->event[e].args;

		cgroups |= args->cpu == step->cpu && args->cgroup != NONE;
		others |= args->cpu == step->cpu && is_on_cpu_alone(args);
	}
	return cgroups && !others;
}

/* A CPU gets an event of its own and one on a cgroup. */
static bool shares_cpu_with_cgroup(const struct model *model, const struct step *step, int e)
{
	const struct step *args = &model->event[e].args;

	return step->op == OP_OPEN && args->cpu == step->cpu &&
	       ((is_on_cpu_alone(step) && args->cgroup != NONE) ||
		(is_on_cpu_alone(args) && step->cgroup != NONE));
}

/* An event that may be on a CPU gets a new period. */
static bool sets_running_period(const struct model *model, const struct step *step, int e)
{
	const struct step *args = &model->event[e].args;

	return step->op == OP_PERIOD && step->event == e &&
	       (args->other == NONE || args->other == step->task);
}

/* Cgroups get a hardware and a software event on one CPU. */
static bool mixes_pmus_on_cgroups(const struct model *model, const struct step *step, int e)
{
	const struct step *args = &model->event[e].args;

	return step->op == OP_OPEN && step->cgroup != NONE && args->cgroup != NONE &&
	       args->cpu == step->cpu &&
	       (args->kind == KIND_INSTRUCTIONS) != (step->kind == KIND_INSTRUCTIONS);
}

/* A hardware event joins a group with an event that is no longer as it was opened. */
static bool moves_switched_event(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];

	return step->op == OP_OPEN && step->kind == KIND_INSTRUCTIONS &&
	       step->leader == leader_of(model, e) &&
	       event->copy[step->other == NONE ? 0 : step->other].state !=
		       (event->args.flags & F_DISABLED ? OFF : ON);
}

/* A wakeups event is in a group that is not the tracepoint PMU's. */
static bool hides_wakeups(const struct model *model, const struct step *step, int e)
{
	const struct step *args = &model->event[e].args;

	if (step->op != OP_OPEN || step->leader != leader_of(model, e))
		return false;
	if (step->kind == KIND_INSTRUCTIONS)
		return args->kind == KIND_WAKEUPS;
	return step->kind == KIND_WAKEUPS &&
	       (args->kind == KIND_INSTRUCTIONS ||
		(e == step->leader && args->kind != KIND_WAKEUPS && args->kind != KIND_SYSCALLS));
}

/* A task may be woken while its wakeups event is off. */
static bool wakes_while_disabled(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];
	int t = event->args.other;

	if (event->args.kind != KIND_WAKEUPS || !model->task[t].alive || !task_runs(step))
		return false;
	if (step->op == OP_DISABLE && step->task == t)
		return true;
	return (step->task == t || (step->op == OP_WORK && step->other == t) ||
		ends_task(model, step, t) ||
		(step->op == OP_EXIT && model->task[step->task].waiter == t)) &&
	       (event->copy[t].state != ON ||
		model->event[leader_of(model, e)].copy[t].state != ON);
}

/* Work that may outlast a rotation, while a group on a task and a CPU cannot fit. */
static bool waits_behind_misfit(const struct model *model, const struct step *step, int e)
{
	const struct step *args = &model->event[e].args;

	return step->op == OP_WORK && step->turns > MAX_TURNS * 10 && args->other != NONE &&
	       args->cpu != NONE && is_multiplexed(model, e) &&
	       counters_of(model, e) + counters_of(model, NONE) > model->counters;
}

/* So many copies end that one of them must write a PERF_RECORD_READ. */
static bool awaits_read_record(const struct model *model, const struct step *step, int e)
{
	const struct model_event *event = &model->event[e];
	int ending = 0;

	for_each_task(t, model)
		ending += event->copy[t].state != ABSENT && ends_task(model, step, t);
	return (event->args.flags & F_INHERIT_STAT) && (event->args.flags & F_RECORDS) && ending &&
	       event->copies > 1 && event->ended_copies + ending > event->may_swap;
}

/* Two events sample page faults, and one of them writes its id. */
static bool shares_samples(const struct model *model, const struct step *step, int e)
{
	const struct step *args = &model->event[e].args;

	return step->kind == KIND_FAULTS && args->kind == KIND_FAULTS && step->period != NONE &&
	       args->period != NONE && ((step->flags | args->flags) & F_RECORDS);
}

/* After the step, counters are short and a group that has needed one no longer does. */
static bool strands_software(const struct model *model, const struct step *step)
{
	struct model after;

	if (step->op != OP_OPEN && step->op != OP_CLOSE)
		return false;
	after = *model;
	model_step(&after, step, NULL);
	for_each_event(e, &after)
		if (after.event[e].had_counter && !counters_of(&after, leader_of(&after, e)))
			return counters_are_short(&after);
	return false;
}

/* A step leads into a bug by itself, or together with an open event. */
static const struct {
	const char *name; /* as in expected/known-bugs.ini */
	bool (*alone)(const struct model *model, const struct step *step);
	bool (*with_event)(const struct model *model, const struct step *step, int e);
} known_bugs[] = {
	{ "exited-child-enabled-time-lost", .with_event = loses_time },
	{ "enable-on-exec-used-up-by-child", .with_event = relies_on_spent_flag },
	{ "reset-keeps-exited-children", .with_event = resets_ended_copies },
	{ "inherit-stat-mixes-up-events", inherits_stat_among_others },
	{ "sibling-of-other-pmu-starts-late", starts_member_of_other_pmu },
	{ "first-cgroup-event-gets-uptime", opens_in_cgroup, enables_in_cgroup },
	{ "last-stretch-before-exec-lost", .with_event = removes_copy },
	{ "new-period-waits-for-old", .with_event = sets_running_period },
	{ "cgroup-events-of-two-pmus-scaled", .with_event = mixes_pmus_on_cgroups },
	{ "hardware-member-undoes-enable", .with_event = moves_switched_event },
	{ "disabled-event-counts-wakeups", .with_event = wakes_while_disabled },
	{ "member-misses-wakeups", .with_event = hides_wakeups },
	{ "cgroup-event-scaled-at-enable", enables_beside_task },
	{ "idle-cgroup-event-stops-cpu-event", joins_idle_context },
	{ "cgroup-clock-left-running", disables_in_cgroup },
	{ "bound-misfit-blocks-rotation", .with_event = waits_behind_misfit },
	{ "cpu-time-lost-at-cgroup-switch", .with_event = shares_cpu_with_cgroup },
	{ "cgroup-time-counted-twice", .with_event = restarts_in_cgroup },
	{ "read-records-missing", .with_event = awaits_read_record },
	{ "sample-has-other-events-id", .with_event = shares_samples },
	{ "enable-on-exec-lost-to-swap", .with_event = relies_on_swapped_flag },
	{ "software-event-waits-for-counter", strands_software },
};

const char *known_bug_name(int bugs)
{
	return known_bugs[__builtin_ctz(bugs)].name;
}

int step_bugs(const struct model *model, const struct step *step)
{
	int bugs = 0;

	for (size_t i = 0; i < ARRAY_SIZE(known_bugs); i++) {
		if (known_bugs[i].alone)
			bugs |= known_bugs[i].alone(model, step) << i;
		for_each_event(e, model)
			if (known_bugs[i].with_event)
				bugs |= known_bugs[i].with_event(model, step, e) << i;
	}
	return bugs;
}

void model_begin_for_bugs(struct model *model, int needs)
{
	model_begin(model, false);
	/* Some bugs take an event that waits, and the fewer counters, the more of them wait. */
	if (!needs_exactness(needs))
		model->counters = MIN_COUNTERS;
}

int scenario_bugs(const struct scenario *scenario)
{
	struct model model;
	int bugs = 0;

	model_begin_for_bugs(&model, 0);
	for_each_step(step, scenario) {
		bugs |= step_bugs(&model, step);
		model_step(&model, step, NULL);
	}
	return bugs;
}
