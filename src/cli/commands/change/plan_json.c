/* What --json prints for a command that changes the cluster. */
#include <stdlib.h>

#include "change/slurm_command.h"
#include "cli/commands/change/run.h"
#include "cli/commands/optional.h"

/* As in show, a key for money has none where there is no price. */
static void put_value(struct json_writer *json, const char *key, const struct rate *rate,
                      struct ratio value)
{
    json_put_money(json, key, rate->currency, rate_has_price(rate) ? value : RATIO_NONE);
}

static void put_change(struct json_writer *json, const struct change *change,
                       const struct snapshot *snapshot)
{
    json_begin_object(json, NULL);
    json_put_text(json, "kind", change_kind_word(change->kind));
    json_put_text(json, change->kind == WRITE_WEIGHTS ? "partition" : "holder", change->holder);
    if (change->kind == WRITE_WEIGHTS) {
        json_put_text(json, "old_weights", change->old_text);
        json_put_text(json, "new_weights", change->new_text);
    } else if (change->kind == WRITE_LIMIT) {
        json_put_text(json, "tres", change->rate.tres);
        put_finite(json, "old_minutes", change->old_minutes);
        put_finite(json, "new_minutes", change->new_minutes);
        put_value(json, "old_budget", &change->rate, change_old_budget(change));
        put_value(json, "new_budget", &change->rate, change_new_budget(change));
    } else if (change->kind == WRITE_SETTING) {
        json_put_text(json, "setting", change->setting);
        put_count_if(json, "job", change->job_id != 0, change->job_id);
        json_put_text(json, "old", change->old_text);
        json_put_text(json, "new", change->new_text);
    }
    char *command = slurm_command_for_change(change, snapshot);
    json_put_text(json, "command", command);
    free(command);
    json_end_object(json);
}

static void put_job(struct json_writer *json, const struct job_effect *effect)
{
    json_begin_object(json, NULL);
    json_put_text(json, "job", effect->job->label);
    json_put_text(json, "user", effect->job->user);
    json_put_text(json, "fate", effect_kind_word(effect->kind));
    json_put_text(json, "holder", effect->holder->name);
    json_put_text(json, "tres", effect->tres);
    const bool is_pending = effect->job->phase == PHASE_PENDING;
    put_count_if(json, "seconds_left", !is_pending && effect->holder->usage == KNOWLEDGE_KNOWN,
                 (uint64_t)effect->seconds_left);
    json_put_text(json, "dies_with", effect->dies_with ? effect->dies_with->label : NULL);
    put_count_if(json, "fewest_tasks", is_pending, effect->fewest_tasks);
    put_count_if(json, "most_tasks", is_pending, effect->most_tasks);
    json_put_flag(json, "may_not_finish", effect->may_not_finish);
    json_put_flag(json, "needs_time_min", effect->needs_time_min);
    json_end_object(json);
}

static void put_overcommitment(struct json_writer *json, const struct overcommitment *over)
{
    json_begin_object(json, NULL);
    json_put_text(json, "holder", over->parent->name);
    json_put_text(json, "tres", over->tres);
    json_put_count(json, "limit_minutes", over->parent_minutes);
    json_put_count(json, "children_minutes", over->children_minutes);
    json_end_object(json);
}

static void put_books(struct json_writer *json, const struct plan *plan)
{
    json_begin_array(json, "books");
    for (size_t i = 0; i < plan->book_row_count; i++) {
        const struct book_row *row = &plan->book_rows[i];
        json_begin_object(json, NULL);
        json_put_text(json, "holder", row->holder);
        json_put_text(json, "what", row->text);
        put_value(json, "old_budget", &row->rate, row->before.budget);
        put_value(json, "new_budget", &row->rate, row->after.budget);
        put_value(json, "old_spent", &row->rate, row->before.spent);
        put_value(json, "new_spent", &row->rate, row->after.spent);
        put_value(json, "old_left", &row->rate, row->before.left);
        put_value(json, "new_left", &row->rate, row->after.left);
        json_end_object(json);
    }
    json_end_array(json);

    json_begin_array(json, "refunds");
    for (size_t i = 0; i < plan->job_row_count; i++) {
        const struct job_row *row = &plan->job_rows[i];
        json_begin_object(json, NULL);
        json_put_text(json, "job", row->job);
        json_put_text(json, "account", row->account);
        json_put_text(json, "user", row->user);
        json_put_text(json, "state", row->state);
        put_value(json, "cost", &row->rate, row->cost);
        put_value(json, "refund", &row->rate, row->refund);
        json_put_flag(json, "edited", row->is_edited);
        json_end_object(json);
    }
    json_end_array(json);
}

void plan_json_write(struct json_writer *json, const struct plan *plan, const char *result,
                     uint64_t entry)
{
    const struct effect *effect = &plan->effect;
    json_put_text(json, "cluster", plan->snapshot->cluster.name);
    json_put_text(json, "currency", plan->config->currency.code);
    json_put_text(json, "result", result);
    put_count_if(json, "entry", entry != 0, entry);
    json_begin_array(json, "changes");
    for (size_t i = 0; i < plan->change_count; i++)
        put_change(json, &plan->changes[i], plan->snapshot);
    json_end_array(json);

    if (plan->title)
        put_books(json, plan);
    json_put_flag(json, "needs_allow_kill", effect_is_deadly(effect) || plan->may_kill_elsewhere);
    put_finite(json, "lowest_safe_minutes", plan_safe_minutes(plan));
    json_begin_array(json, "jobs");
    for (size_t i = 0; i < effect->job_count; i++)
        put_job(json, &effect->jobs[i]);
    json_end_array(json);
    json_begin_array(json, "overcommitted");
    for (size_t i = 0; i < effect->overcommitment_count; i++)
        put_overcommitment(json, &effect->overcommitments[i]);
    json_end_array(json);
    json_begin_array(json, "warnings");
    for (size_t i = 0; i < plan->note_count; i++) {
        if (plan->notes[i].style == LINE_WARNING || plan->notes[i].style == LINE_DANGER)
            json_put_text(json, NULL, plan->notes[i].text);
    }
    json_end_array(json);
}
