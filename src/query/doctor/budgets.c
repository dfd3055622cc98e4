/* Doctor's checks of the limits themselves, and of the configuration's sections. */
#include <inttypes.h>

#include "journal/change.h"
#include "money/books/figures.h"
#include "query/doctor/checks.h"
#include "query/doctor/ignored_weights.h"
#include "rules/access.h"
#include "rules/billing/weights.h"
#include "rules/enforcement/effect.h"
#include "rules/visibility.h"

enum {
    MOST_NAMED_HOLDERS = 3
};

struct budget_check {
    const struct snapshot *snapshot;
    const struct config *config;
    struct findings *findings;
    struct arena *arena;
};

static const char *limit_command(const struct budget_check *check, const struct holder *holder,
                                 const char *tres, uint64_t minutes)
{
    const char *name = text_shell_word(check->arena, holder->name);
    tres = text_shell_word(check->arena, tres);
    if (minutes == UNLIMITED)
        return arena_format(check->arena, "budgettop clear %s --tres %s", name, tres);
    return arena_format(check->arena, "budgettop set %s %" PRIu64 "min --tres %s", name, minutes,
                        tres);
}

/* By position: whether jobs that are charged to the holder can run in the QOS. */
static const bool *holders_using_qos(const struct budget_check *check, const struct holder *qos,
                                     struct arena *scratch)
{
    const struct snapshot *snapshot = check->snapshot;
    bool *uses_qos = arena_new(scratch, snapshot->holder_count, sizeof *uses_qos);
    for (size_t i = snapshot->holder_count; i-- > 0;) {
        const struct holder *holder = &snapshot->holders[i];
        uses_qos[i] = holder->key.kind != HOLDER_QOS &&
                      (uses_qos[i] || access_can_spend_in_qos(snapshot, holder, qos));
        if (uses_qos[i] && holder->parent != NO_INDEX)
            uses_qos[holder->parent] = true;
    }
    return uses_qos;
}

static void check_mask(const struct budget_check *check, const struct holder *qos, const char *tres)
{
    struct arena scratch = {0};
    const bool *uses_qos = holders_using_qos(check, qos, &scratch);
    /* A QOS that keeps a budget is meant to mask those above. Limits under it are the mistake. */
    const struct holder *account =
        holder_book(qos) ? snapshot_find_holder(check->snapshot, holder_book(qos)->stands_for)
                         : NULL;
    const struct holder *to_clear = qos;
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < check->snapshot->holder_count; i++) {
        const struct holder *holder = &check->snapshot->holders[i];
        if (!uses_qos[i] || holder_counter(holder, tres).limit_minutes == UNLIMITED ||
            (account &&
             (holder == account || !snapshot_is_within(check->snapshot, holder, account))))
            continue;
        if (account && count == 0)
            to_clear = holder;
        if (++count <= MOST_NAMED_HOLDERS) {
            buffer_separate(&names, ", ");
            buffer_add_text(&names, holder->name);
        }
    }
    if (count > MOST_NAMED_HOLDERS)
        buffer_format(&names, " and %zu more", count - MOST_NAMED_HOLDERS);
    if (count)
        findings_add(
            check->findings,
            (struct finding){SEVERITY_WARNING, "masked-by-qos", qos->name,
                             arena_format(check->arena, "its %s limit masks that of %s", tres,
                                          buffer_text(&names)),
                             "jobs in this QOS use up those budgets, but are not stopped by them",
                             limit_command(check, to_clear, tres, UNLIMITED), ""});
    buffer_free(&names);
    arena_free(&scratch);
}

static void check_children(const struct budget_check *check, const struct holder *parent,
                           const struct counter *counter)
{
    const uint64_t below = effect_promised_below(
        check->snapshot, snapshot_position(check->snapshot, parent), counter->tres);
    if (below <= counter->limit_minutes)
        return;
    const struct rate rate =
        config_rate_of_tres(check->config, check->snapshot, parent, counter->tres);
    const uint64_t wanted = below < LIMIT_MAX_MINUTES ? below : LIMIT_MAX_MINUTES;
    struct finding finding = {
        SEVERITY_WARNING,
        "children-over-parent",
        parent->name,
        arena_format(check->arena, "the %s budgets under it add up to %s, more than its own %s",
                     counter->tres, change_budget_text(&rate, below).text,
                     change_budget_text(&rate, counter->limit_minutes).text),
        "its children can be stopped while their own budgets show money left",
        limit_command(check, parent, counter->tres, wanted),
        ""};
    /* With books a limit also covers what was spent in the past, so it is not the budget. */
    if (books_are_in_use_within(check->snapshot, parent)) {
        finding.text = arena_format(
            check->arena, "the %s budgets under it promise %s more than it has", counter->tres,
            change_budget_text(&rate, below - counter->limit_minutes).text);
        finding.fix = arena_format(check->arena, "budgettop raise %s %" PRIu64 "min --tres %s",
                                   text_shell_word(check->arena, parent->name),
                                   wanted - counter->limit_minutes,
                                   text_shell_word(check->arena, counter->tres));
    }
    findings_add(check->findings, finding);
}

static void check_limits(const struct budget_check *check, const struct holder *holder)
{
    for (size_t i = 0; i < holder->counters.count; i++) {
        const struct counter *counter = &holder->counters.items[i];
        if (counter->limit_minutes == UNLIMITED)
            continue;
        if (holder->key.kind == HOLDER_QOS)
            check_mask(check, holder, counter->tres);
        else
            check_children(check, holder, counter);
    }
}

static const char *section_place(const struct budget_check *check,
                                 const struct rate_section *section)
{
    if (!*section->holder)
        return arena_format(check->arena, "%s, [money]", check->config->path);
    return arena_format(check->arena, "%s, the section at line %d", check->config->path,
                        section->line);
}

static void check_rate_above(const struct budget_check *check, const struct rate_section *section,
                             const struct holder *holder)
{
    if (!*section->tres && !ratio_is_valid(section->price))
        return;
    const struct rate own = config_rate(check->config, check->snapshot, holder);
    const struct holder *above = snapshot_parent(check->snapshot, holder);
    struct rate theirs = own;
    for (; above; above = snapshot_parent(check->snapshot, above)) {
        theirs = config_rate(check->config, check->snapshot, above);
        if (rate_has_price(&theirs) &&
            holder_counter(above, theirs.tres).limit_minutes != UNLIMITED)
            break;
    }
    const bool has_same_tres = text_equal(own.tres, theirs.tres);
    if (!above || (has_same_tres && ratio_compare(own.price, theirs.price) == 0))
        return;
    const struct short_text price = ratio_text_exact(theirs.price);
    findings_add(
        check->findings,
        (struct finding){
            SEVERITY_WARNING, "mixed-rates", holder->name,
            arena_format(check->arena,
                         "its rate (%s) differs from that of the budget above it, %s (%s)",
                         rate_price_text(&own).text, above->name, rate_price_text(&theirs).text),
            arena_format(
                check->arena,
                "the same job costs %s and %s different amounts, so their money does not add up",
                holder->name, above->name),
            has_same_tres
                ? arena_format(check->arena, "price = %s", price.text)
                : arena_format(check->arena, "tres = %s (and price = %s)", theirs.tres, price.text),
            section_place(check, section)});
}

static void check_tres(const struct budget_check *check, const struct rate_section *section)
{
    const char *tracked = check->snapshot->cluster.tres_names;
    if (*section->tres && *tracked && !text_list_has(tracked, section->tres))
        findings_add(
            check->findings,
            (struct finding){
                SEVERITY_ERROR, "untracked-tres", section->holder,
                arena_format(check->arena,
                             "budgets are configured in %s, which this cluster does not track",
                             section->tres),
                "no limit can be set in it, and no usage is counted",
                weights_tracking_line(tracked, section->tres, check->arena), "slurm.conf"});
}

static void check_section(const struct budget_check *check, const struct rate_section *section)
{
    const struct holder *holder = snapshot_find_holder(check->snapshot, section->holder);
    check_tres(check, section);
    if (holder) {
        check_rate_above(check, section, holder);
        return;
    }
    if (visibility_may_hide_holder(check->snapshot, section->holder))
        return;
    const bool is_qos = text_starts_with(section->holder, "qos:");
    const char *name =
        text_shell_word(check->arena, section->holder + (is_qos ? sizeof "qos:" - 1 : 0));
    findings_add(
        check->findings,
        (struct finding){
            SEVERITY_WARNING, "missing-holder", section->holder,
            arena_format(check->arena,
                         "it has a section at line %d of %s, but does not exist on %s",
                         section->line, check->config->path, check->snapshot->cluster.name),
            "if the name is misspelled, the account or QOS that was meant has another price and "
            "period",
            arena_format(check->arena, "sacctmgr add %s name=%s", is_qos ? "qos" : "account", name),
            ""});
}

/* Reports the first rate that ignores the weights, and no more. */
static void check_ignored_weights(const struct budget_check *check)
{
    const struct config *config = check->config;
    struct finding finding;
    bool is_found = ignored_weights_find(check->snapshot, config, NULL, check->arena, &finding);
    for (size_t i = 0; !is_found && i < config->section_count; i++) {
        const struct holder *holder =
            snapshot_find_holder(check->snapshot, config->sections[i].holder);
        if (!holder)
            continue;
        is_found = ignored_weights_find(check->snapshot, config, holder, check->arena, &finding);
    }
    if (is_found)
        findings_add(check->findings, finding);
}

void doctor_check_budgets(const struct snapshot *snapshot, const struct config *config,
                          struct findings *findings)
{
    const struct budget_check check = {snapshot, config, findings, &findings->arena};
    for (size_t i = 0; i < snapshot->holder_count; i++)
        check_limits(&check, &snapshot->holders[i]);
    check_tres(&check, &config->money);
    check_ignored_weights(&check);
    for (size_t i = 0; i < config->section_count; i++)
        check_section(&check, &config->sections[i]);
}
