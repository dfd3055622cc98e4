#include <inttypes.h>

#include "query/doctor/checks.h"
#include "query/doctor/ignored_weights.h"
#include "rules/access.h"
#include "rules/billing/weights.h"
#include "rules/enforcement/effect.h"

enum {
    MOST_NAMED_HOLDERS = 3
};

struct examination {
    const struct snapshot *snapshot;
    const struct config *config;
    struct findings *findings;
    struct arena *arena;
};

static const char *limit_command(const struct examination *exam, const struct holder *holder,
                                 const char *tres, uint64_t minutes)
{
    struct buffer command = {0};
    buffer_format(&command, "budgettop %s ", minutes == UNLIMITED ? "clear" : "set");
    text_add_shell_word(&command, holder->name);
    if (minutes != UNLIMITED)
        buffer_format(&command, " %" PRIu64 "min", minutes);
    buffer_add_text(&command, " --tres ");
    text_add_shell_word(&command, tres);
    const char *text = arena_text(exam->arena, buffer_text(&command));
    buffer_free(&command);
    return text;
}

static bool can_spend_in(const struct snapshot *snapshot, const struct holder *holder,
                         const struct holder *qos_holder)
{
    /* A job's own free QOS spends nothing, but Slurm takes no UsageFactor from a partition's. */
    const char *qos = qos_holder->key.qos;
    if (!holder_is_free_qos(qos_holder) && (text_list_has(holder->settings.allowed_qos, qos) ||
                                            text_equal(holder->settings.default_qos, qos)))
        return true;
    for (size_t i = 0; i < snapshot->partition_count; i++)
        if (text_equal(snapshot->partitions[i].qos, qos) &&
            access_admits_account(snapshot, &snapshot->partitions[i], holder->key.account))
            return true;
    return false;
}

/* By position: whether jobs that are charged to the holder can run in the QOS. */
static const bool *holders_reaching(const struct examination *exam, const struct holder *qos,
                                    struct arena *scratch)
{
    const struct snapshot *snapshot = exam->snapshot;
    bool *reaches = arena_new(scratch, snapshot->holder_count, sizeof *reaches);
    for (size_t i = snapshot->holder_count; i-- > 0;) {
        const struct holder *holder = &snapshot->holders[i];
        reaches[i] =
            holder->key.kind != HOLDER_QOS && (reaches[i] || can_spend_in(snapshot, holder, qos));
        if (reaches[i] && holder->parent != NO_INDEX)
            reaches[holder->parent] = true;
    }
    return reaches;
}

static void examine_mask(const struct examination *exam, const struct holder *qos, const char *tres)
{
    struct arena scratch = {0};
    const bool *reaches = holders_reaching(exam, qos, &scratch);
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < exam->snapshot->holder_count; i++) {
        const struct holder *holder = &exam->snapshot->holders[i];
        if (reaches[i] && holder_counter(holder, tres).limit_minutes != UNLIMITED &&
            ++count <= MOST_NAMED_HOLDERS) {
            buffer_separate(&names, ", ");
            buffer_add_text(&names, holder->name);
        }
    }
    if (count > MOST_NAMED_HOLDERS)
        buffer_format(&names, " and %zu more", count - MOST_NAMED_HOLDERS);
    if (count)
        findings_add(
            exam->findings,
            (struct finding){SEVERITY_WARNING, "masked-by-qos", qos->name,
                             arena_format(exam->arena, "its %s limit masks that of %s", tres,
                                          buffer_text(&names)),
                             "jobs in this QOS use up those budgets, but are not stopped by them",
                             limit_command(exam, qos, tres, UNLIMITED), ""});
    buffer_free(&names);
    arena_free(&scratch);
}

static void examine_children(const struct examination *exam, const struct holder *parent,
                             const struct counter *counter)
{
    const uint64_t below = effect_promised_below(
        exam->snapshot, snapshot_position(exam->snapshot, parent), counter->tres);
    if (below <= counter->limit_minutes)
        return;
    const struct rate rate =
        config_rate_of_tres(exam->config, exam->snapshot, parent, counter->tres);
    findings_add(
        exam->findings,
        (struct finding){
            SEVERITY_WARNING, "children-over-parent", parent->name,
            arena_format(
                exam->arena, "the %s budgets under it add up to %s, more than its own %s",
                counter->tres, rate_text(&rate, rate_budget(&rate, ratio_whole(below))).text,
                rate_text(&rate, rate_budget(&rate, ratio_whole(counter->limit_minutes))).text),
            "its children can be stopped while their own budgets show money left",
            limit_command(exam, parent, counter->tres,
                          below < LIMIT_MAX_MINUTES ? below : LIMIT_MAX_MINUTES),
            ""});
}

static void examine_limits(const struct examination *exam, const struct holder *holder)
{
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes == UNLIMITED)
            continue;
        if (holder->key.kind == HOLDER_QOS)
            examine_mask(exam, holder, counter->tres);
        else
            examine_children(exam, holder, counter);
    }
}

static const char *section_place(const struct examination *exam, const struct rate_section *section)
{
    if (!*section->holder)
        return arena_format(exam->arena, "%s, [money]", exam->config->path);
    return arena_format(exam->arena, "%s, the section at line %d", exam->config->path,
                        section->line);
}

static void examine_rate_above(const struct examination *exam, const struct rate_section *section,
                               const struct holder *holder)
{
    if (!*section->tres && !ratio_is_valid(section->price))
        return;
    const struct rate own = config_rate(exam->config, exam->snapshot, holder);
    const struct holder *above = snapshot_parent(exam->snapshot, holder);
    struct rate theirs = own;
    for (; above; above = snapshot_parent(exam->snapshot, above)) {
        theirs = config_rate(exam->config, exam->snapshot, above);
        if (rate_has_price(&theirs) &&
            holder_counter(above, theirs.tres).limit_minutes != UNLIMITED)
            break;
    }
    const bool has_same_tres = text_equal(own.tres, theirs.tres);
    if (!above || (has_same_tres && ratio_compare(own.price, theirs.price) == 0))
        return;
    const struct short_text price = ratio_text_exact(theirs.price);
    findings_add(
        exam->findings,
        (struct finding){
            SEVERITY_WARNING, "mixed-rates", holder->name,
            arena_format(exam->arena,
                         "its rate (%s) differs from that of the budget above it, %s (%s)",
                         rate_price_text(&own).text, above->name, rate_price_text(&theirs).text),
            arena_format(
                exam->arena,
                "the same job costs %s and %s different amounts, so their money does not add up",
                holder->name, above->name),
            has_same_tres
                ? arena_format(exam->arena, "price = %s", price.text)
                : arena_format(exam->arena, "tres = %s (and price = %s)", theirs.tres, price.text),
            section_place(exam, section)});
}

static void examine_tres(const struct examination *exam, const struct rate_section *section)
{
    const char *tracked = exam->snapshot->cluster.tres_names;
    if (*section->tres && *tracked && !text_list_has(tracked, section->tres))
        findings_add(
            exam->findings,
            (struct finding){
                SEVERITY_ERROR, "untracked-tres", section->holder,
                arena_format(exam->arena,
                             "budgets are configured in %s, which this cluster does not track",
                             section->tres),
                "no limit can be set in it, and no usage is counted",
                weights_tracking_line(tracked, section->tres, exam->arena), "slurm.conf"});
}

static bool may_be_hidden(const struct snapshot *snapshot, const char *name)
{
    return !text_starts_with(name, "qos:") && snapshot->policy.private_usage &&
           snapshot->viewer.role < ROLE_OPERATOR;
}

static void examine_section(const struct examination *exam, const struct rate_section *section)
{
    const struct holder *holder = snapshot_find_holder(exam->snapshot, section->holder);
    examine_tres(exam, section);
    if (holder) {
        examine_rate_above(exam, section, holder);
        return;
    }
    if (may_be_hidden(exam->snapshot, section->holder))
        return;
    const bool is_qos = text_starts_with(section->holder, "qos:");
    struct buffer command = {0};
    buffer_format(&command, "sacctmgr add %s name=", is_qos ? "qos" : "account");
    text_add_shell_word(&command, section->holder + (is_qos ? sizeof "qos:" - 1 : 0));
    findings_add(
        exam->findings,
        (struct finding){
            SEVERITY_WARNING, "missing-holder", section->holder,
            arena_format(exam->arena, "it has a section at line %d of %s, but does not exist on %s",
                         section->line, exam->config->path, exam->snapshot->cluster.name),
            "if the name is misspelled, the holder that was meant has another price and period",
            buffer_text(&command), ""});
    buffer_free(&command);
}

/* One finding says it for all. */
static void examine_ignored_weights(const struct examination *exam)
{
    const struct config *config = exam->config;
    struct finding finding;
    bool is_found = ignored_weights_find(exam->snapshot, config, NULL, exam->arena, &finding);
    for (size_t i = 0; !is_found && i < config->section_count; i++) {
        const struct holder *holder =
            snapshot_find_holder(exam->snapshot, config->sections[i].holder);
        if (!holder)
            continue;
        is_found = ignored_weights_find(exam->snapshot, config, holder, exam->arena, &finding);
    }
    if (is_found)
        findings_add(exam->findings, finding);
}

void doctor_examine_budgets(const struct snapshot *snapshot, const struct config *config,
                            struct findings *findings)
{
    const struct examination exam = {snapshot, config, findings, &findings->arena};
    for (size_t i = 0; i < snapshot->holder_count; i++)
        examine_limits(&exam, &snapshot->holders[i]);
    examine_tres(&exam, &config->money);
    examine_ignored_weights(&exam);
    for (size_t i = 0; i < config->section_count; i++)
        examine_section(&exam, &config->sections[i]);
}
