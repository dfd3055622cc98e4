#include "query/ended_jobs.h"

#include "base/counts.h"
#include "query/run_costs.h"
#include "query/run_store.h"

static const struct field run_fields[] = {
    FIELD(ended_run, label),      FIELD(ended_run, user),
    FIELD(ended_run, account),    FIELD(ended_run, partition),
    FIELD(ended_run, qos),        FIELD(ended_run, state),
    FIELD(ended_run, nodes),      FIELD(ended_run, tres),
    FIELD(ended_run, start_time), FIELD(ended_run, end_time),
    FIELD(ended_run, cpus),       FIELD(ended_run, gpus),
    FIELD(ended_run, price),      FIELD(ended_run, minutes),
    FIELD(ended_run, cost),       FIELD_AS("share", ended_run, returned_share),
    FIELD(ended_run, is_edited),
};
static const struct schema run_schema = SCHEMA_OF(ended_run, run_fields);

static const struct field fields[] = {
    FIELD_NESTED(FIELD_LIST, "jobs", ended_jobs_answer, runs, &run_schema),
    FIELD(ended_jobs_answer, total_count),
    FIELD(ended_jobs_answer, cost),
    FIELD(ended_jobs_answer, refunded),
    FIELD(ended_jobs_answer, may_hide),
};
static const struct schema schema = SCHEMA_OF(ended_jobs_answer, fields);

struct reading {
    const char *partition; /* of a user's row that has one; else "" */
    struct run_costs *costs;
    struct run_store store;
    struct run_totals totals;
};

static enum status take_run(void *context, const struct job_run *run, struct error *error)
{
    (void)error;
    struct reading *reading = context;
    if (!run->end_time || (*reading->partition && !text_equal(run->partition, reading->partition)))
        return STATUS_OK;
    const struct costed_run costed = run_costs_of(reading->costs, run);
    run_totals_add(&reading->totals, &costed);
    run_store_add(&reading->store, run, ratio_to_double(costed.cost.value));
    return STATUS_OK;
}

static struct ended_run ended_run_of(struct run_costs *costs, const struct job_run *run,
                                     struct arena *arena)
{
    const struct costed_run costed = run_costs_of(costs, run);
    struct ended_run ended = {
        .label = run->label,
        .user = run->user,
        .account = run->account,
        .partition = run->partition,
        .qos = run->qos,
        .state = run->state,
        .nodes = run->nodes,
        .tres = costed.cost.rate.tres,
        .start_time = (uint32_t)run->start_time,
        .end_time = (uint32_t)run->end_time,
        .cpus = tres_list_count(run->allocated, "cpu"),
        .gpus = tres_list_count(run->allocated, "gres/gpu"),
        .price = costed.cost.rate.price,
        .minutes = costed.cost.minutes,
        .cost = costed.cost.value,
        .returned_share = costed.returned_share,
        .is_edited = run->is_edited,
    };
    schema_adopt(&run_schema, &ended, arena);
    return ended;
}

static struct selection selection_of(const struct holder *holder)
{
    if (holder->key.kind == HOLDER_USER)
        return (struct selection){holder->key.account, holder->key.user, false};
    return (struct selection){holder->name, NULL, true};
}

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    const struct ended_jobs_question *asked = question;
    const struct snapshot *snapshot = asked->priced->snapshot;
    const struct selection selection = selection_of(asked->holder);
    const struct run_filter filter = {.range = {asked->starts, snapshot->cluster.taken_at + 1}};
    struct reading reading = {.partition = asked->holder->key.partition,
                              .costs = run_costs_open(source, asked->priced)};
    const enum status status =
        run_costs_each(reading.costs, &selection, filter, take_run, &reading, error);
    run_store_sort(&reading.store, RUNS_BY_COST, false);

    struct ended_jobs_answer *ended = answer->value;
    ended->total_count = reading.store.count;
    ended->run_count = smaller(reading.store.count, ENDED_JOBS_MAX);
    ended->runs = arena_new(&answer->arena, ended->run_count, sizeof *ended->runs);
    for (size_t i = 0; i < ended->run_count; i++) {
        const struct job_run stored = run_store_at(&reading.store, i);
        ended->runs[i] = ended_run_of(reading.costs, &stored, &answer->arena);
    }
    if (reading.totals.unpriced.count == 0) {
        ended->cost = reading.totals.priced.cost;
        ended->refunded = reading.totals.priced.refunded;
    }
    ended->may_hide = run_costs_may_hide(snapshot, &selection);
    run_store_free(&reading.store);
    run_costs_close(reading.costs);
    return status;
}

const struct query query_ended_jobs = {.schema = &schema, .run = run};
