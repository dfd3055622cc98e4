#include "cli/commands/init/advice.h"

#include <stdlib.h>
#include <string.h>

#include "cli/commands/doctor.h"

#define COMMENT_COLUMNS 72
#define MARGIN "    "

/* Once for each reason: as a comment, so that all can be pasted. */
static void print_reason(FILE *stream, const struct conf_changes *changes, size_t position)
{
    const char *why = changes->items[position].why;
    for (size_t i = 0; i < position; i++) {
        if (text_equal(changes->items[i].why, why))
            return;
    }
    while (*why) {
        const size_t length = text_wrap(why, COMMENT_COLUMNS);
        text_print_line(stream, MARGIN "# %.*s", (int)length, why);
        why += length + strspn(why + length, " ");
    }
}

static void print_own_lines(FILE *stream, const struct conf_changes *changes)
{
    const char *heading = "\nPut these lines in slurm.conf, in place of any with the same key:\n\n";
    for (size_t i = 0; i < changes->count; i++) {
        if (*changes->items[i].partition)
            continue;
        (void)fputs(heading, stream);
        heading = "";
        print_reason(stream, changes, i);
        text_print_line(stream, MARGIN "%s", changes->items[i].setting);
    }
}

static void print_partition_lines(FILE *stream, const struct conf_changes *changes,
                                  const struct snapshot *snapshot)
{
    const char *heading = "\nAdd these settings to each partition's own line in slurm.conf:\n\n";
    for (size_t i = 0; i < changes->count; i++) {
        if (!*changes->items[i].partition)
            continue;
        (void)fputs(heading, stream);
        heading = "";
        print_reason(stream, changes, i);
    }
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const char *name = snapshot->partitions[i].name;
        struct buffer settings = {0};
        for (size_t j = 0; j < changes->count; j++) {
            if (text_equal(changes->items[j].partition, name))
                buffer_format(&settings, " %s", changes->items[j].setting);
        }
        if (settings.length > 0)
            text_print_line(stream, MARGIN "PartitionName=%s%s", name, buffer_text(&settings));
        buffer_free(&settings);
    }
}

bool advice_print_conf_changes(FILE *stream, const struct config_draft *draft,
                               const struct snapshot *snapshot)
{
    struct arena arena = {0};
    struct conf_changes changes = {0};
    setup_add_policy_changes(snapshot, draft->keeps_decay, &changes, &arena);
    for (size_t i = 0; i < draft->conf_changes.count; i++)
        conf_changes_add(&changes, draft->conf_changes.items[i]);
    print_own_lines(stream, &changes);
    print_partition_lines(stream, &changes, snapshot);
    free(changes.items);
    arena_free(&arena);
    return changes.count > 0;
}

static void print_advice(const struct config_draft *draft, const struct config *config,
                         const struct snapshot *snapshot, const struct findings *findings)
{
    const bool has_changes = advice_print_conf_changes(stdout, draft, snapshot);
    putchar('\n');
    for (size_t i = 0; i < findings->count; i++) {
        if (!setup_changes_fix(&findings->items[i]))
            doctor_print_finding(&findings->items[i]);
    }
    const struct setup_step step = has_changes || draft->needs_weights
                                       ? setup_restart_step()
                                       : setup_next_step(snapshot, config, findings);
    doctor_print_step(step.what ? step : (struct setup_step){"open the console", "budgettop"});
}

enum status advice_print(const struct config_draft *draft, struct session *session,
                         struct error *error)
{
    const struct config *config = NULL;
    struct findings findings = {0};
    struct snapshot *snapshot = NULL;
    enum status status = session_config(session, &config, error);
    if (status == STATUS_OK)
        status = doctor_collect(session, draft->needs_weights, &findings, &snapshot, error);
    if (status == STATUS_OK && !snapshot)
        status = fail(error, "%s", findings.items[0].text);
    if (status == STATUS_OK)
        print_advice(draft, config, snapshot, &findings);
    findings_free(&findings);
    snapshot_release(snapshot);
    return status;
}
