/* What each movement is called, for a reader who does not know Slurm. */
#include "query/statement/statement.h"

#define MOST_NAMED_JOBS 4

static const char *jobs_text(const struct movements *movements, uint64_t entry, struct arena *arena)
{
    struct buffer labels = {0};
    size_t count = 0;
    for (size_t i = 0; i < movements->count; i++) {
        const struct movement *job = &movements->items[i];
        if (job->kind != MOVED_NOTHING_FOR_JOB || job->entry != entry || ++count > MOST_NAMED_JOBS)
            continue;
        buffer_separate(&labels, ", ");
        buffer_add_text(&labels, job->text);
    }
    const char *text =
        count == 0 ? "jobs"
        : count > MOST_NAMED_JOBS
            ? arena_format(arena, "%s jobs", text_grouped(count).text)
            : arena_format(arena, "job%s %s", text_plural(count), buffer_text(&labels));
    buffer_free(&labels);
    return text;
}

static const char *business_text(const struct movements *movements, const struct movement *movement,
                                 struct arena *arena)
{
    const char *jobs = jobs_text(movements, movement->entry, arena);
    const bool is_gain = ratio_sign(movement->amount) > 0;
    if (movement->business == JOBS_RECHARGED)
        return arena_format(arena, "Cost of %s moved %s another account", jobs,
                            is_gain ? "to" : "here from");
    if (movement->kind == MOVED_BY_CHARGE)
        return arena_format(arena, "Charge for %s %s", jobs, is_gain ? "taken back" : "made again");
    return arena_format(arena, "Refund of %s%s", jobs, is_gain ? "" : " taken back");
}

static const char *lapse_text(const struct movement *movement, struct arena *arena)
{
    if (ratio_sign(movement->amount) > 0)
        return arena_format(arena,
                            movement->is_due ? "Kept from lapsing for running jobs: %s"
                                             : "No longer lapsed: %s",
                            movement->grant);
    return arena_format(arena,
                        movement->business != JOBS_UNTOUCHED && !movement->is_due
                            ? "The refund lapsed, as its time in %s was over"
                            : "Unspent and lapsed: %s",
                        movement->grant);
}

static const char *adjustment_text(const struct movement *movement, struct arena *arena)
{
    switch (movement->kind) {
    case MOVED_BY_EDIT:
        return *movement->text ? arena_format(arena, "Limit edited directly by %s", movement->text)
                               : "Limit edited directly";
    case MOVED_BY_COUNTER:
        return "The cluster's count of usage was reset or moved";
    case MOVED_BY_WRITE_OFF:
        return ratio_sign(movement->amount) > 0 ? "Overspending written off" : "Correction";
    case MOVED_BY_RATE:
        return "Balance revalued at an edited price";
    case MOVED_BY_NO_LIMIT:
        return "For the time without a limit";
    default:
        return "Rounding";
    }
}

const char *movement_text(const struct movements *movements, const struct movement *movement,
                          struct arena *arena)
{
    const bool is_gain = ratio_sign(movement->amount) > 0;
    const struct grant *grant = book_find_grant(movements->book, movement->grant);
    const char *pot = *movement->grant ? movement->grant : "the budget";
    const bool is_of_jobs = movement->business != JOBS_UNTOUCHED;
    switch (movement->kind) {
    case MOVED_BY_START:
        return arena_format(arena, "%s %s",
                            grant && grant->terms.every != RENEWS_NEVER ? "Allowance" : "Grant",
                            pot);
    case MOVED_BY_DEPOSIT:
        return arena_format(arena, "%s %s", is_gain ? "Added to" : "Taken off", pot);
    case MOVED_BY_RESERVE:
        return is_gain ? "Its reserve released" : "Kept in reserve";
    case MOVED_BY_LAPSE:
        return lapse_text(movement, arena);
    case MOVED_BY_CHARGE:
        return is_of_jobs ? business_text(movements, movement, arena)
               : is_gain  ? "Charge taken back"
                          : "Charge";
    case MOVED_BY_REFUND:
    case MOVED_NOTHING_FOR_JOB:
        return is_of_jobs ? business_text(movements, movement, arena)
               : is_gain  ? "Credit"
                          : "Credit taken back";
    default:
        return adjustment_text(movement, arena);
    }
}
