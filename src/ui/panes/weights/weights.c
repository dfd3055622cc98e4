/* The Weights pane: what each partition charges, and what a sample job would cost there. */
#include <math.h>
#include <stdlib.h>

#include "change/reprice.h"
#include "cluster/json.h"
#include "money/prices.h"
#include "ui/frame/pane.h"
#include "ui/panes/jobs/jobs.h"
#include "ui/panes/weights/detail.h"
#include "ui/widgets/table.h"
#include "weights/readers/batch_script.h"

#define DEFAULT_SAMPLE "-N 1 -n 4 --mem 16G"
#define MOST_MAP_ROWS 18

struct weights_pane {
    struct table table;
    char *sample;
    char *edited_partition; /* whose weights the prompt is asking for */
    char *wanted_partition; /* to be selected once the nodes have been read */

    /* Made by update. */
    struct rate rate;
    struct weights_row *rows;
    size_t row_count;
    struct findings findings;
    struct job_request request;
    struct job_list jobs; /* of the selected partition, on a large screen */
    struct arena arena;
};

enum {
    PARTITION,
    CPU,
    GB,
    GPU,
    NODE,
    SAMPLE,
    DECIDED_BY,
    SHAPE
};

static const struct table_column columns[] = {
    [PARTITION] = {"PARTITION", TABLE_TEXT, .min_width = 9},
    [CPU] = {"CPU", TABLE_FIGURE, .drop_rank = 2},
    [GB] = {"GB", TABLE_FIGURE, .drop_rank = 4},
    [GPU] = {"GPU", TABLE_FIGURE, .drop_rank = 3, .hides_if_empty = true},
    [NODE] = {"NODE", TABLE_FIGURE, .drop_rank = 1},
    [SAMPLE] = {"SAMPLE", TABLE_FIGURE, .drop_rank = 0},
    [DECIDED_BY] = {"DECIDED BY", TABLE_TEXT, .drop_rank = 5, .min_width = 10},
    [SHAPE] = {"EACH NODE", TABLE_WORD, .drop_rank = 6},
};

static void set_price(struct table_row *cells, size_t column, const struct rate *rate,
                      double billing)
{
    if (!isnan(billing))
        table_set(cells, column, billing > 0 ? STYLE_NORMAL : STYLE_DIM, "%s",
                  prices_text(rate, billing).text);
}

static const char *deciding_word(const struct weights_row *row)
{
    if (row->tariff->kind != TARIFF_BILLED)
        return tariff_kind_word(row->tariff->kind);
    if (row->refusal)
        return row->tariff->knows_formula ? "cannot run" : "unknown";
    const char *tres = row->sample.placement.bill.deciding;
    if (text_starts_with(tres, "gres/gpu"))
        return "GPUs";
    return text_equal(tres, "cpu") ? "CPUs" : text_equal(tres, "mem") ? "memory" : tres;
}

static void fill_row(const void *context, size_t position, struct table_row *cells)
{
    const struct weights_pane *pane = context;
    const struct weights_row *row = &pane->rows[position];
    const char *name = row->tariff->partition->name;
    struct unit_billing units = tariff_units(row->tariff, row->shape);
    table_set(cells, PARTITION, STYLE_NORMAL, "%s", name);
    set_price(cells, CPU, &pane->rate, units.cpu);
    set_price(cells, GB, &pane->rate, units.gb);
    set_price(cells, GPU, &pane->rate, units.gpu);
    set_price(cells, NODE, &pane->rate, units.node);
    if (units.is_gpu_unknown)
        table_set(cells, GPU, STYLE_DIM, "unknown");
    if (units.is_node_unknown)
        table_set(cells, NODE, STYLE_DIM, "unknown");
    if (row->refusal)
        table_set(cells, SAMPLE, STYLE_DIM, "-");
    else
        table_set(cells, SAMPLE, STYLE_STRONG, "%s",
                  prices_text(&pane->rate,
                              (double)row->sample.placement.bill.billing *
                                  (rate_has_price(&pane->rate) ? row->sample.usage_factor : 1))
                      .text);
    table_set(cells, DECIDED_BY, row->refusal ? STYLE_DIM : STYLE_NORMAL, "%s", deciding_word(row));
    table_set(cells, SHAPE, STYLE_DIM, "%s", row->shape ? shape_text(row->shape).text : "no nodes");
    for (size_t i = 0; i < pane->findings.count; i++) {
        const struct finding *finding = &pane->findings.items[i];
        if (finding->severity != SEVERITY_NOTE && text_equal(finding->subject, name))
            table_set_mark(cells, STYLE_WARNING, SYMBOL_BULLET);
    }
}

static const char *row_key(const void *context, size_t position)
{
    return ((const struct weights_pane *)context)->rows[position].key;
}

static struct table_model model_of(const struct weights_pane *pane)
{
    return (struct table_model){.columns = columns,
                                .column_count = COUNT_OF(columns),
                                .row_count = pane->row_count,
                                .context = pane,
                                .fill = fill_row,
                                .key = row_key};
}

static void set_text(char **text, const char *with)
{
    free(*text);
    *text = memory_copy_text(with);
}

static void open_pane(void *state)
{
    ((struct weights_pane *)state)->sample = memory_copy_text(DEFAULT_SAMPLE);
}

static void forget_rows(struct weights_pane *pane)
{
    pane->row_count = 0;
    findings_free(&pane->findings);
    request_free(&pane->request);
    arena_free(&pane->arena);
}

static void close_pane(void *state)
{
    struct weights_pane *pane = state;
    forget_rows(pane);
    table_free(&pane->table);
    free(pane->rows);
    free(pane->jobs.items);
    free(pane->sample);
    free(pane->edited_partition);
    free(pane->wanted_partition);
}

static void add_row(struct weights_pane *pane, const struct snapshot *snapshot,
                    const struct tariff *tariff, const struct node_shape *shape)
{
    struct weights_row *row = APPEND(pane->rows, pane->row_count);
    row->key = arena_format(&pane->arena, "%s/%s", tariff->partition->name,
                            shape ? shape->first_node : "");
    row->tariff = tariff;
    row->shape = shape;
    row->formula = tariff_formula_text(tariff, &pane->arena);

    struct tariff on_shape = *tariff;
    on_shape.shapes = (struct shape_list){shape, shape != NULL};
    struct placement placement;
    struct error error;
    if (placement_find(snapshot, &on_shape, &pane->request, &pane->arena, &placement, &error) !=
        STATUS_OK) {
        row->refusal = arena_text(&pane->arena, error.message);
        return;
    }
    struct quote_payer payer = {pane->rate, "", snapshot->viewer.user,
                                pane->request.qos ? pane->request.qos : ""};
    row->sample =
        quote_make(snapshot, tariff->partition, &pane->request, &placement, &payer, &pane->arena);
}

static void select_partition(void *state, const char *name)
{
    set_text(&((struct weights_pane *)state)->wanted_partition, name);
}

static void go_to_wanted_partition(struct weights_pane *pane)
{
    for (size_t i = 0; pane->wanted_partition && i < pane->row_count; i++) {
        if (text_equal(pane->rows[i].tariff->partition->name, pane->wanted_partition)) {
            table_set_key(&pane->table, pane->rows[i].key);
            break;
        }
    }
    free(pane->wanted_partition);
    pane->wanted_partition = NULL;
}

static void list_jobs(struct weights_pane *pane, struct console *console)
{
    if (!console_shows_boxes(console) || pane->row_count == 0)
        return;
    free(pane->jobs.items);
    pane->jobs = job_list_of_first(
        console,
        (struct job_subject){.partition = pane->rows[pane->table.selected].tariff->partition});
}

static void update(void *state, struct console *console)
{
    struct weights_pane *pane = state;
    const struct snapshot *snapshot = console_priced_snapshot(console)->snapshot;
    forget_rows(pane);
    struct error error;
    if (script_parse_options(pane->sample, &pane->request, &error) != STATUS_OK) {
        /* Only a damaged recording can hold a sample that does not parse. */
        set_text(&pane->sample, "");
        request_free(&pane->request);
    }
    if (!(snapshot->cluster.parts & PART_NODES))
        return;
    pane->rate = console_rate(
        console, prices_billing_rate(console_config(console), snapshot, console_holder(console)));
    weight_check(snapshot, NULL, &pane->findings);
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (!console_filter_matches(console, snapshot->partitions[i].name))
            continue;
        struct tariff *tariff = arena_new(&pane->arena, 1, sizeof *tariff);
        *tariff = tariff_of(snapshot, &snapshot->partitions[i], &pane->arena);
        if (tariff->shapes.count == 0)
            add_row(pane, snapshot, tariff, NULL);
        for (size_t j = 0; j < tariff->shapes.count; j++)
            add_row(pane, snapshot, tariff, &tariff->shapes.items[j]);
    }
    go_to_wanted_partition(pane);
    struct table_model model = model_of(pane);
    table_follow(&pane->table, &model);
    list_jobs(pane, console);
}

static void draw_heading(const struct weights_pane *pane, struct canvas *canvas, struct rect area)
{
    struct pen pen = pen_at(canvas, rect_inset(area, 1, 0), 0);
    pen_text(&pen, STYLE_DIM, "Sample job  ");
    pen_text(&pen, STYLE_STRONG, *pane->sample ? pane->sample : "(no options)");
    if (!rate_has_price(&pane->rate)) {
        pen_right(&pen, STYLE_DIM, "  in billing units");
        return;
    }
    const struct short_text price = money_price_text(pane->rate.currency, pane->rate.price);
    if (!pen_right(&pen, STYLE_DIM, "  an hour, at %s a billing unit", price.text))
        pen_right(&pen, STYLE_DIM, "  an hour, at %s", price.text);
}

static void draw_boxes(const struct weights_pane *pane, const struct console *console,
                       struct canvas *canvas, struct rect area)
{
    const struct weights_row *row = &pane->rows[pane->table.selected];
    const struct rect side = widget_take_side(&area);
    rect_take_top(&area, weights_detail_draw(row, &pane->rate, NULL, canvas, area) + 1);
    weights_price_list_draw(row, &pane->rate, canvas, &area);
    job_list_draw_box(&pane->jobs, text_short("Jobs in %s", row->tariff->partition->name).text,
                      !visibility_hides_jobs(console_priced_snapshot(console)->snapshot), canvas,
                      area);
    area = side;
    if (weights_has_map(row)) {
        const struct rect box = rect_take_top(&area, int_min(MOST_MAP_ROWS, side.height * 3 / 5));
        weights_map_draw(row, canvas,
                         widget_box(canvas, box, "Whether memory or CPUs decide the bill"));
    }
    weights_findings_draw(row, &pane->findings, canvas, area);
    widget_divider(canvas, side);
}

static void draw(void *state, struct console *console, struct canvas *canvas, struct rect area)
{
    struct weights_pane *pane = state;
    if (pane->row_count == 0) {
        bool has_nodes = console_priced_snapshot(console)->snapshot->cluster.parts & PART_NODES;
        widget_notice(canvas, area,
                      !has_nodes                 ? "The nodes have not been read yet"
                      : *console_filter(console) ? "No partition matches the filter"
                                                 : "There are no partitions",
                      "");
        return;
    }
    draw_heading(pane, canvas,
                 rect_take_top(&area, area.height > WEIGHTS_DETAIL_HEIGHT + 6 ? 2 : 1));
    struct table_model model = model_of(pane);
    if (console_shows_boxes(console)) {
        draw_boxes(pane, console, canvas, widget_take_boxes(&area, pane->row_count));
        table_draw(&pane->table, &model, canvas, area);
        return;
    }
    int rows_height =
        pane->row_count < (size_t)area.height ? (int)pane->row_count + 2 : area.height;
    int room = int_max(area.height - WEIGHTS_DETAIL_HEIGHT, (area.height + 1) / 2);
    table_draw(&pane->table, &model, canvas, rect_take_top(&area, int_min(rows_height, room)));
    weights_detail_draw(&pane->rows[pane->table.selected], &pane->rate, &pane->findings, canvas,
                        area);
}

static bool act(void *state, struct console *console, enum action action)
{
    struct weights_pane *pane = state;
    struct table_model model = model_of(pane);
    if (action == ACTION_EDIT_SAMPLE || action == ACTION_OPEN) {
        console_prompt(console, "sample", "Sample job, in sbatch's options", pane->sample);
        return true;
    }
    if (action == ACTION_SET_WEIGHTS && pane->row_count > 0) {
        const struct partition *partition = pane->rows[pane->table.selected].tariff->partition;
        set_text(&pane->edited_partition, partition->name);
        console_prompt(console, "weights", text_short("Weights of %s", partition->name).text,
                       partition->billing_weights);
        return true;
    }
    const bool is_taken = table_act(&pane->table, &model, action);
    list_jobs(pane, console);
    return is_taken;
}

static enum status submit_sample(struct weights_pane *pane, struct console *console,
                                 const char *text, struct error *error)
{
    struct job_request request = {0};
    enum status status = script_parse_options(text, &request, error);
    if (status == STATUS_OK && request.unpriced.count > 0)
        status = fail(error, "%s", request.unpriced.items[0]);
    request_free(&request);
    if (status == STATUS_OK) {
        set_text(&pane->sample, text);
        update(pane, console);
    }
    return status;
}

static enum status submit(void *state, struct console *console, const char *prompt_name,
                          const char *text, struct error *error)
{
    struct weights_pane *pane = state;
    if (text_equal(prompt_name, "sample") || !pane->edited_partition)
        return submit_sample(pane, console, text, error);
    struct plan *plan = NULL;
    enum status status =
        plan_weights(console_priced_snapshot(console), pane->edited_partition, text, &plan, error);
    if (status == STATUS_OK)
        console_confirm_plan(console, plan);
    return status;
}

static void save(const void *state, cJSON *view)
{
    const struct weights_pane *pane = state;
    table_save(&pane->table, view);
    cJSON_AddStringToObject(view, "sample", pane->sample);
}

static void restore(void *state, const cJSON *view)
{
    struct weights_pane *pane = state;
    table_restore(&pane->table, view);
    set_text(&pane->sample,
             cJSON_HasObjectItem(view, "sample") ? json_text(view, "sample") : DEFAULT_SAMPLE);
}

static const enum action actions[] = {ACTION_FILTER,      ACTION_UNITS, ACTION_BOXES,
                                      ACTION_EDIT_SAMPLE, ACTION_UNDO,  ACTION_SET_WEIGHTS,
                                      ACTION_NONE};

const struct pane_type pane_weights = {
    .actions = actions,
    .parts = PART_NODES,
    .state_size = sizeof(struct weights_pane),
    .open = open_pane,
    .close = close_pane,
    .update = update,
    .draw = draw,
    .act = act,
    .submit = submit,
    .select = select_partition,
    .save = save,
    .restore = restore,
};
