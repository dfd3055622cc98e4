/*
 * Shows for confirmation the plan that refunds some runs of jobs. What a pane lists may be old, so
 * a child first asks the database again, while an empty plan dialog is open.
 */
#include "source/shared_qos.h"
#include "ui/frame/state.h"

struct runs_question {
    const struct run_name *names;
    size_t count;
};

struct runs_answer {
    struct job_run *runs;
    size_t count;
    const char *shared_qos;
};

static const struct field fields[] = {
    FIELD_NESTED(FIELD_LIST, "runs", runs_answer, runs, &schema_job_run),
    FIELD(runs_answer, shared_qos),
};
static const struct schema schema = SCHEMA_OF(runs_answer, fields);

static bool is_named(const struct runs_question *asked, const struct job_run *run)
{
    for (size_t i = 0; i < asked->count; i++) {
        if (asked->names[i].start_time == run->start_time &&
            text_equal(asked->names[i].label, run->label))
            return true;
    }
    return false;
}

static enum status read_runs(struct source *source, const void *question,
                             struct query_answer *answer, struct error *error)
{
    const struct runs_question *asked = question;
    struct buffer ids = {0};
    for (size_t i = 0; i < asked->count; i++) {
        buffer_separate(&ids, ",");
        buffer_add_text(&ids, asked->names[i].label);
    }
    struct run_list list = {0};
    struct buffer shared_qos = {0};
    enum status status =
        run_list_read(source, &(struct run_filter){.job_ids = buffer_text(&ids)}, &list, error);
    if (status == STATUS_OK)
        status = shared_qos_survey(source, NULL, &shared_qos, error);

    /* A requeued job has other runs, which were not asked for. */
    struct runs_answer *found = answer->value;
    found->runs = arena_new(&answer->arena, list.count, sizeof *found->runs);
    for (size_t i = 0; i < list.count; i++) {
        if (!is_named(asked, &list.items[i]))
            continue;
        found->runs[found->count] = list.items[i];
        schema_adopt(&schema_job_run, &found->runs[found->count++], &answer->arena);
    }
    found->shared_qos = arena_text(&answer->arena, buffer_text(&shared_qos));
    if (status == STATUS_OK && found->count < asked->count)
        status = fail(error, "the database's records have changed since they were listed");
    buffer_free(&shared_qos);
    run_list_free(&list);
    buffer_free(&ids);
    return status;
}

static const struct query query_runs = {.schema = &schema, .run = read_runs};

static enum status ask_database(struct source *source, void *question, struct buffer *json,
                                struct error *error)
{
    return query_run_to_json(&query_runs, source, question, json, error);
}

static enum status plan_from_answer(const struct console *console, const struct buffer *json,
                                    struct plan **plan, struct error *error)
{
    struct query_answer answer;
    enum status status = query_parse(&query_runs, buffer_text(json), &answer, error);
    const struct runs_answer *found = answer.value;
    const struct run_list runs = {.items = found->runs, .count = found->count, .is_named = true};
    struct books_evidence evidence = {0};
    buffer_add_text(&evidence.shared_qos, found->shared_qos);
    if (status == STATUS_OK)
        status = plan_refund((struct books_inputs){console->priced, &evidence},
                             &(struct refund_request){.runs = &runs, .journal = console->journal},
                             plan, error);
    books_evidence_free(&evidence);
    query_answer_free(&query_runs, &answer);
    return status;
}

void console_begin_refund(struct console *console, const struct run_name *names, size_t count)
{
    if (!console_may_begin_change(console))
        return;
    struct runs_question question = {names, count};
    dialog_open(&console->dialog, STAGE_PLAN);
    struct task *task = task_start(console->connection.source, TASK_READS, ask_database, &question);
    console_await_plan(console, "Asking Slurm",
                       (struct awaited_plan){task, plan_from_answer, "Cannot refund: "});
}
