/* SPDX-License-Identifier: GPL-2.0-only */
/* The model's events as groups, and how groups share the counters. */
#ifndef HARNESS_EXPLORE_MODEL_GROUPS_H
#define HARNESS_EXPLORE_MODEL_GROUPS_H

#include "explore/model/state.h"

/* Whether any group may have to wait for a counter. */
bool counters_are_short(const struct model *model);
/* Whether the event's group needs a counter, is not pinned, and may have to wait for one. */
bool is_multiplexed(const struct model *model, int event);
/* Whether a multiplexed event has had a counter at some time in this step. */
bool gets_a_turn(const struct model *model, int event);
bool has_pinned_events(const struct model *model, int task);
/* Whether a CPU's group has stopped in this step, for a switch to a task with pinned events. */
bool gives_way(const struct model *model, int event);
/* Whether an exclusive group keeps the event off the counters while that task runs. */
bool is_shut_out(const struct model *model, int event, int task);
/* Marks the groups that may overflow too often in a tick, if they count this much more. */
void allow_for_throttling(struct model *model, s64 instructions);
/* How many counters the group takes; with NONE, all pinned groups. */
int counters_of(const struct model *model, int leader);
/* Whether an open step takes one more counter for good. */
bool pins_a_counter(const struct model *model, const struct step *step);
/* An event's leader, which may be itself. */
int leader_of(const struct model *model, int event);
/* Lists the group of an event in the order of opening, and returns its size. */
int group_of(const struct model *model, int event, int members[MAX_MEMBERS]);

#endif
