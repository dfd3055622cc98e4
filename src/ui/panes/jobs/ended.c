/* Which ended jobs are listed, and what the keys do to them. */
#include "ui/panes/jobs/ended.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cluster/json.h"

/* A month of a busy cluster is much work for the database. */
#define MAX_AGE_SECONDS (10 * MINUTE_SECONDS)

static const struct {
    const char *name; /* in recordings */
    int days;
} ranges[] = {{"month", 30}, {"quarter", 90}, {"year", 365}, {"day", 1}, {"week", 7}};

int ended_view_days(const struct ended_view *view)
{
    return ranges[view->range].days;
}

static const struct ended_jobs_answer *answer_of(const struct ended_view *view)
{
    return view->result.answer;
}

static const char *key_of(struct ended_view *view, const struct ended_run *run)
{
    return arena_format(&view->arena, "%s %" PRIu32, run->label, run->start_time);
}

static bool passes_filter(const struct console *console, const struct ended_run *run)
{
    const char *const texts[] = {run->label, run->user,  run->account, run->partition,
                                 run->qos,   run->state, run->nodes};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (console_filter_matches(console, texts[i]))
            return true;
    return false;
}

static void fetch(struct ended_view *view, struct console *console)
{
    const struct ended_jobs_question question = {console_priced_snapshot(console), view->holder,
                                                 console_now(console) -
                                                     (ended_view_days(view) * DAY_SECONDS)};
    const char *name =
        arena_format(&view->arena, "ended-%s:%s", ranges[view->range].name, view->holder->name);
    view->result = console_ask(console, &query_ended_jobs, name, MAX_AGE_SECONDS, &question);
}

/* A mark on a job that another budget or range does not list would be refunded unseen. */
static void drop_unlisted_marks(struct ended_view *view)
{
    struct name_list kept = {0};
    for (size_t i = 0; view->marks.count > 0 && i < answer_of(view)->run_count; i++) {
        const char *key = key_of(view, &answer_of(view)->runs[i]);
        name_list_set(&kept, key, name_list_has(&view->marks, key));
    }
    name_list_clear(&view->marks);
    view->marks = kept;
}

void ended_view_update(struct ended_view *view, struct console *console)
{
    arena_free(&view->arena);
    view->console = console;
    view->holder = console_shows_pane(console, PANE_JOBS) ? console_holder(console) : NULL;
    view->row_count = 0;
    if (view->marks_serial != console_marks_serial(console))
        name_list_clear(&view->marks);
    view->marks_serial = console_marks_serial(console);
    if (!view->holder)
        return;

    fetch(view, console);
    drop_unlisted_marks(view);
    const struct ended_jobs_answer *answer = answer_of(view);
    view->rows = arena_new(&view->arena, answer->run_count, sizeof *view->rows);
    for (size_t i = 0; i < answer->run_count; i++) {
        const struct ended_run *run = &answer->runs[i];
        if (passes_filter(console, run))
            view->rows[view->row_count++] = (struct listed_run){run, key_of(view, run)};
    }
    const struct table_model model = ended_view_model(view);
    if (model.row_count)
        table_follow(&view->table, &model);
}

static void mark(struct ended_view *view)
{
    const char *key = view->rows[view->table.selected].key;
    const struct table_model model = ended_view_model(view);
    name_list_set(&view->marks, key, !name_list_has(&view->marks, key));
    table_act(&view->table, &model, ACTION_DOWN);
}

/* Those that are marked, whatever the filter is now; with none, the selected one. */
static void refund(struct ended_view *view, struct console *console)
{
    const struct ended_jobs_answer *answer = answer_of(view);
    const char *selected = view->row_count > 0 ? view->rows[view->table.selected].key : "";
    struct run_name *names = memory_new(answer->run_count + 1, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; answer->runs && i < answer->run_count; i++) {
        const struct ended_run *run = &answer->runs[i];
        const char *key = key_of(view, run);
        if (view->marks.count > 0 ? name_list_has(&view->marks, key) : text_equal(key, selected))
            names[count++] = (struct run_name){run->label, run->start_time};
    }
    if (count > 0)
        console_begin_refund(console, names, count);
    free(names);
}

static void show_budget(struct console *console, const struct ended_run *run)
{
    if (!snapshot_find_holder(console_priced_snapshot(console)->snapshot, run->account)) {
        console_say(console, STYLE_WARNING, "The account %s has been removed.", run->account);
        return;
    }
    console_select_holder(console, run->account);
    console_show_pane(console, PANE_BURNDOWN);
}

bool ended_view_act(struct ended_view *view, struct console *console, enum action action)
{
    if (!view->holder)
        return false;
    const struct holder *parent =
        snapshot_parent(console_priced_snapshot(console)->snapshot, view->holder);
    const struct table_model model = ended_view_model(view);
    if (action == ACTION_RANGE) {
        view->range = (view->range + 1) % COUNT_OF(ranges);
        ended_view_update(view, console);
    } else if (action == ACTION_LEFT && parent) {
        console_select_holder(console, parent->name);
    } else if (action == ACTION_REFUND) {
        refund(view, console);
    } else if (action == ACTION_BACK && view->marks.count > 0 && !*console_filter(console)) {
        name_list_clear(&view->marks);
    } else if (action == ACTION_MARK && view->row_count > 0) {
        mark(view);
    } else if (action == ACTION_OPEN && view->row_count > 0) {
        show_budget(console, view->rows[view->table.selected].run);
    } else {
        return view->row_count > 0 && table_act(&view->table, &model, action);
    }
    return true;
}

void ended_view_save(const struct ended_view *view, cJSON *saved)
{
    cJSON_AddStringToObject(saved, "range", ranges[view->range].name);
    name_list_save(&view->marks, saved, "marked");
    table_save(&view->table, saved);
}

void ended_view_restore(struct ended_view *view, const cJSON *saved)
{
    view->range = 0;
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (text_equal(json_text(saved, "range"), ranges[i].name))
            view->range = i;
    name_list_restore(&view->marks, saved, "marked");
    table_restore(&view->table, saved);
}

void ended_view_free(struct ended_view *view)
{
    table_free(&view->table);
    name_list_clear(&view->marks);
    arena_free(&view->arena);
}
