// SPDX-License-Identifier: GPL-2.0-only
#include "explore/model/groups.h"

/* The need `sampling` promises 20 in the shortest tick. */
#define MAX_OVERFLOWS_IN_A_TICK 18

int leader_of(const struct model *model, int event)
{
	return model->event[event].args.leader == NONE ? event : model->event[event].args.leader;
}

int group_of(const struct model *model, int event, int members[MAX_MEMBERS])
{
	int count = 0;

	for_each_event(e, model) {
		int place = count;

		if (leader_of(model, e) != leader_of(model, event))
			continue;
		for (count++; place && model->event[members[place - 1]].opened_at >
					       model->event[e].opened_at;
		     place--)
			members[place] = members[place - 1];
		members[place] = e;
	}
	return count;
}

static bool is_pinned(const struct model *model, int event)
{
	return model->event[leader_of(model, event)].args.flags & F_PINNED;
}

int counters_of(const struct model *model, int leader)
{
	int counters = 0;

	for_each_event(e, model)
		counters += model->event[e].args.kind == KIND_INSTRUCTIONS &&
			    (leader == NONE ? is_pinned(model, e) : leader_of(model, e) == leader);
	return counters;
}

bool pins_a_counter(const struct model *model, const struct step *step)
{
	return step->op == OP_OPEN && step->kind == KIND_INSTRUCTIONS &&
	       (step->leader == NONE ? step->flags & F_PINNED : is_pinned(model, step->leader));
}

static bool is_flexible(const struct model *model, int event)
{
	return counters_of(model, leader_of(model, event)) && !is_pinned(model, event);
}

/* Closed events too: nothing says how soon a freed counter goes to an event that waits. */
static bool has_had_exclusive(const struct model *model)
{
	for (int e = 0; e < MAX_EVENTS; e++)
		if (model->event[e].args.flags & F_EXCLUSIVE)
			return true;
	return false;
}

bool counters_are_short(const struct model *model)
{
	int counters = 0;

	for (int e = 0; e < MAX_EVENTS; e++)
		counters += model->event[e].args.kind == KIND_INSTRUCTIONS;
	return counters > model->counters || has_had_exclusive(model);
}

bool is_multiplexed(const struct model *model, int event)
{
	return is_flexible(model, event) && counters_are_short(model);
}

/* Groups that fit take turns, but those on a task get only what those on a CPU leave. */
bool gets_a_turn(const struct model *model, int event)
{
	for_each_event(e, model)
		if (model->event[event].args.other != NONE && model->event[e].args.other == NONE)
			return false;
	return model->long_step && !has_had_exclusive(model) &&
	       counters_of(model, leader_of(model, event)) + counters_of(model, NONE) <=
		       model->counters;
}

/* Only what a task does in user mode is known, and a real core does many periods in a tick. */
static bool may_be_throttled(const struct model_event *event, s64 instructions)
{
	const struct step *args = &event->args;

	return args->kind == KIND_INSTRUCTIONS && args->period != NONE &&
	       ((args->flags & F_EXCLUDE_USER) || is_on_cpu_alone(args) ||
		(event->sampled.high + instructions) / args->period >= MAX_OVERFLOWS_IN_A_TICK);
}

/* Since Linux 6.16 the whole group stops. */
void allow_for_throttling(struct model *model, s64 instructions)
{
	for_each_event(e, model) {
		if (model->exact || !may_be_throttled(&model->event[e], instructions))
			continue;
		for_each_event(member, model)
			model->event[member].throttled |=
				leader_of(model, member) == leader_of(model, e);
	}
}

bool has_pinned_events(const struct model *model, int task)
{
	for_each_event(e, model)
		if (model->event[e].args.other != NONE && is_pinned(model, e) &&
		    model->event[e].copy[task].state != ABSENT)
			return true;
	return false;
}

bool gives_way(const struct model *model, int event)
{
	return !is_pinned(model, event) && model->pinned_ran[model->event[event].args.cpu];
}

bool is_shut_out(const struct model *model, int event, int task)
{
	for_each_event(e, model) {
		const struct model_event *rival = &model->event[e];

		if ((rival->args.flags & F_EXCLUSIVE) && rival->copy[task].state == ON &&
		    (rival->args.cpu == NONE || rival->args.cpu == model->task[task].cpu))
			return is_flexible(model, event);
	}
	return false;
}
