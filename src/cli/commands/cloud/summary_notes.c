/* What `cloud` says of its catalogues, its assumptions and the jobs that it could not price. */
#include "cli/commands/cloud/cloud.h"

#include <inttypes.h>

#include "base/clock.h"
#include "cloud/sacct/reader.h"

enum {
    MAX_WARNINGS = 100
};

struct notes {
    struct session *session;
    struct json_writer *json;
};

static void note(const struct notes *notes, const char *text)
{
    if (notes->json)
        json_put_text(notes->json, NULL, text);
    else if (session_output(notes->session)->format == OUTPUT_TABLE)
        text_print_line(stdout, "%s", text);
    else
        session_warn("%s", text);
}

static void note_jobs(const struct notes *notes, uint64_t count, const char *unit, const char *fact)
{
    struct buffer text = {0};
    buffer_format(&text, "%s %s%s %s", text_grouped(count).text, unit, text_plural(count), fact);
    if (count > 0)
        note(notes, buffer_text(&text));
    buffer_free(&text);
}

static void note_catalogs(const struct notes *notes, const struct summary *summary)
{
    const struct estimate_options *options = &summary->estimate->options;
    struct buffer text = {0};
    for (size_t i = 0; i < ESTIMATE_CATALOGS && options->catalogs[i]; i++) {
        const struct catalog *catalog = options->catalogs[i];
        buffer_truncate(&text, 0);
        buffer_format(&text, "%s prices: catalogue %s (%s, %s), in %s.",
                      summary->provider_titles[i], catalog->name,
                      catalog->date[0] != '\0' ? catalog->date : "date not stated",
                      catalog->region[0] != '\0' ? catalog->region : "region not stated",
                      catalog->currency.code);
        note(notes, buffer_text(&text));
        note_jobs(notes, catalog->unpriced_rows, "row", "of the catalogue had no price.");
    }
    buffer_free(&text);
}

static void note_gaps(const struct notes *notes, uint32_t gaps)
{
    if ((gaps & MISSING_STATE) != 0)
        note(notes, "The input has no State, so every job is taken as completed.");
    if ((gaps & MISSING_GPUS) != 0)
        note(notes, "The input has no AllocTRES, so no job is taken to have a GPU.");
    if ((gaps & MISSING_NODES) != 0)
        note(notes, "The input has no NNodes, so every job is taken to have one node.");
    if ((gaps & MISSING_TASKS) != 0)
        note(notes, "The input has no NTasks, so one task's MaxRSS stands for its whole step.");
}

static void note_all(const struct notes *notes, const struct summary *summary)
{
    const struct estimate *estimate = summary->estimate;
    if (estimate->total.jobs == 0)
        note(notes, "No job was priced.");
    if (summary->ends != 0)
        note(notes, text_short("Jobs that ran from %s to %s, each priced whole.",
                               date_text(summary->starts).text, date_text(summary->ends - 1).text)
                        .text);
    note_catalogs(notes, summary);
    note(notes, "Run times are assumed equal in the cloud. Storage and traffic are not priced.");
    note_gaps(notes, summary->gaps);
    note_jobs(notes, estimate->requested_memory_jobs, "job",
              "had no measured memory, so the requested memory (*) is used.");
    note_jobs(notes, estimate->unknown_memory_jobs, "job",
              "had no measured or requested memory, so memory is left out of the fit.");
    note_jobs(notes, estimate->restricted_jobs, "job",
              "would run on Arm, burstable or constrained CPUs; to rule those out, "
              "remove them from the catalogue.");
    note_jobs(notes, estimate->idle_gpu_jobs, "job",
              "with no GPU would run on GPU instances: nothing cheaper is large enough.");
    note_jobs(notes, estimate->split_task_jobs, "job",
              "had a task with more memory than its instance; --fit cheapest keeps a task whole.");
    note_jobs(notes, estimate->left_out_failed, "job",
              "did not complete; --include-failed prices such jobs too.");
    note_jobs(notes, estimate->unpriced_count, "row", "could not be priced.");
}

static const char *text_or_null(const char *text)
{
    return text[0] != '\0' ? text : NULL;
}

static void put_unpriced(struct json_writer *json, const struct estimate *estimate)
{
    json_put_count(json, "unpriced_rows", estimate->unpriced_count);
    json_begin_array(json, "unpriced");
    for (size_t i = 0; i < estimate->unpriced_entry_count; i++) {
        const struct unpriced_rows *rows = &estimate->unpriced[i];
        json_begin_object(json, NULL);
        if (rows->first_line > 0) {
            json_put_count(json, "line", rows->first_line);
            json_put_count(json, "last_line", rows->last_line);
        }
        json_put_text(json, "id", text_or_null(rows->id));
        json_put_text(json, "reason", rows->reason);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_facts(struct json_writer *json, const struct summary *summary)
{
    const struct estimate *estimate = summary->estimate;
    const struct catalog *catalog = estimate->options.catalogs[0];
    json_put_money(json, "total", &catalog->currency,
                   cost_money(&catalog->currency, ratio_whole(estimate->total.cost)));
    json_put_text(json, "currency", catalog->currency.code);
    json_put_text(json, "provider", summary->provider_words[0]);
    json_put_text(json, "fit", estimate->options.rule == FIT_FAMILY ? "family" : "cheapest");
    json_begin_object(json, "catalog");
    json_put_text(json, "name", catalog->name);
    json_put_text(json, "date", text_or_null(catalog->date));
    json_put_text(json, "region", text_or_null(catalog->region));
    json_end_object(json);
    json_begin_object(json, "comparison");
    json_put_money(json, "cluster", &summary->rates.config->currency,
                   charge_of_all(&summary->rates, estimate));
    json_put_text(json, "cluster_currency", summary->rates.config->currency.code);
    for (size_t i = 0; i < ESTIMATE_CATALOGS && estimate->options.catalogs[i]; i++) {
        const struct currency *currency = &estimate->options.catalogs[i]->currency;
        json_put_money(json, summary->provider_words[i], currency,
                       cost_money(currency, estimate_cost(estimate, i)));
    }
    json_end_object(json);
    json_put_count(json, "failed_left_out", estimate->left_out_failed);
    put_unpriced(json, estimate);
}

void summary_print_notes(const struct summary *summary, struct session *session)
{
    struct notes notes = {session, session_json(session)};
    if (notes.json) {
        put_facts(notes.json, summary);
        json_begin_array(notes.json, "notes");
    }
    note_all(&notes, summary);
    if (notes.json)
        json_end_array(notes.json);
}

static void warn_of_rows(const struct unpriced_rows *rows)
{
    if (rows->first_line == 0)
        session_warn("job %s is not priced: %s", rows->id, rows->reason);
    else if (rows->last_line > rows->first_line)
        session_warn("each of lines %" PRIu64 "-%" PRIu64 " is not priced: %s", rows->first_line,
                     rows->last_line, rows->reason);
    else if (rows->id[0] != '\0')
        session_warn("line %" PRIu64 " (job %s) is not priced: %s", rows->first_line, rows->id,
                     rows->reason);
    else
        session_warn("line %" PRIu64 " is not priced: %s", rows->first_line, rows->reason);
}

void summary_warn_of_unpriced(const struct estimate *estimate)
{
    uint64_t left = estimate->unpriced_count;
    for (size_t i = 0; i < estimate->unpriced_entry_count && i < MAX_WARNINGS; i++) {
        warn_of_rows(&estimate->unpriced[i]);
        left -= estimate->unpriced[i].last_line - estimate->unpriced[i].first_line + 1;
    }
    if (left > 0)
        session_warn("%s more row%s not priced; --json names up to %d", text_grouped(left).text,
                     left == 1 ? " is" : "s are", ESTIMATE_MAX_NAMED_ROWS);
}
