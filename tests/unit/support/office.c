#include "office.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../check.h"
#include "base/clock.h"
#include "change/import/apply.h"
#include "change/undo.h"
#include "fixture.h"
#include "simulated.h"
#include "source/sandbox/simulation.h"

#define KNOWN "'limits':'known','usage':'known'"
#define ACCOUNT(name, parent) \
    "{'account':'" name "','parent_account':'" parent "','default_qos':'normal'," KNOWN "},"
#define USER(account, name) \
    "{'kind':'user','account':'" account "','user':'" name "','default_qos':'normal'," KNOWN "},"

/* clang-format off */
static const char holders[] =
    ACCOUNT("root", "") ACCOUNT("science", "root") ACCOUNT("chem", "science")
    ACCOUNT("bio", "science") ACCOUNT("art", "root")
    USER("chem", "ana") USER("chem", "tom") USER("bio", "ben") USER("art", "ana")
    "{'kind':'qos','qos':'normal'," KNOWN "},"
    "{'kind':'qos','qos':'double','usage_factor':2," KNOWN "},"
    "{'kind':'qos','qos':'free','usage_factor':0," KNOWN "},"
    "{'kind':'qos','qos':'pot'," KNOWN "}";
/* clang-format on */

void office_look(struct office *office)
{
    struct snapshot *snapshot = simulated_read(office->source);
    priced_snapshot_free(office->priced);
    office->priced = priced_snapshot_new(snapshot, office->config);
    snapshot_release(snapshot);
}

static struct config *config_of(const char *money)
{
    char *text = memory_format("[money]\ntres = billing\n%s\n", money);
    struct config *config = fixture_config(text);
    free(text);
    return config;
}

void office_open(struct office *office, const char *money, int64_t time, bool is_safe)
{
    char *json = memory_format(
        "{'cluster':{'name':'lab','tres_names':'cpu,billing','parts':127,'taken_at':%" PRId64 "},"
        "'policy':{'is_known':true,'is_multifactor':true,'enforces_limits':true,'is_safe':%s,"
        "'calc_period_seconds':300},'viewer':{'user':'root','role':'admin'},'holders':[%s],"
        "'partitions':[{'name':'p','is_default':true}]}",
        time, is_safe ? "true" : "false", holders);
    struct snapshot *snapshot = fixture_snapshot(json);
    *office =
        (struct office){.source = sandbox_open(snapshot, 0, NULL), .config = config_of(money)};
    office->journal = journal_open(office->config, office->source);
    snapshot_release(snapshot);
    free(json);
    office_look(office);
}

static void drop_plan(struct office *office)
{
    plan_free(office->plan);
    office->plan = NULL;
    books_evidence_free(&office->evidence);
}

void office_close(struct office *office)
{
    drop_plan(office);
    priced_snapshot_free(office->priced);
    journal_close(office->journal);
    source_close(office->source);
    config_free(office->config);
}

void office_configure(struct office *office, const char *money)
{
    struct config *fresh = config_of(money);
    const struct config former = *office->config;
    drop_plan(office);
    *office->config = *fresh;
    *fresh = former;
    office_look(office);
    config_free(fresh);
}

int64_t office_now(const struct office *office)
{
    return office->priced->snapshot->cluster.taken_at;
}

void office_advance(struct office *office, int64_t seconds)
{
    sandbox_advance(office->source, seconds);
    office_look(office);
}

struct balance office_balance(const struct office *office, const char *holder)
{
    return balance_of(office->priced, snapshot_find_holder(office->priced->snapshot, holder), NULL);
}

const struct book *office_book(const struct office *office, const char *holder)
{
    return holder_book(snapshot_find_holder(office->priced->snapshot, holder));
}

static struct books_inputs inputs_of(struct office *office)
{
    drop_plan(office);
    assert_int_equal(books_evidence_read(office->source, office->priced, office_now(office),
                                         &office->evidence, &office->error),
                     STATUS_OK);
    return (struct books_inputs){office->priced, &office->evidence};
}

static bool apply(struct office *office, enum status planned)
{
    if (planned != STATUS_OK)
        return false;
    const struct gate_order order = {
        .plan = office->plan, .journal = office->journal, .allows_reset = true};
    struct gate_receipt receipt;
    const enum status status = gate_apply(office->source, &order, &receipt, &office->error);
    if (receipt.entry)
        office_look(office);
    return status == STATUS_OK;
}

bool office_add(struct office *office, struct grant_request request)
{
    return apply(office,
                 plan_grant_add(inputs_of(office), &request, &office->plan, &office->error));
}

bool office_change(struct office *office, struct grant_request request)
{
    return apply(office,
                 plan_grant_change(inputs_of(office), &request, &office->plan, &office->error));
}

bool office_end(struct office *office, const char *holder, const char *name)
{
    return apply(office,
                 plan_grant_end(inputs_of(office), holder, name, &office->plan, &office->error));
}

static bool apply_file(struct office *office, const char *text, bool is_of_grants)
{
    const struct books_inputs inputs = inputs_of(office);
    struct budget_file file = {.is_of_grants = is_of_grants};
    enum status status = budget_file_parse(text, &office->config->currency,
                                           office->priced->snapshot, &file, &office->error);
    if (status == STATUS_OK)
        status = is_of_grants
                     ? plan_grant_import(inputs, &file, &office->plan, &office->error)
                     : plan_apply(office->priced, &file, NULL, &office->plan, &office->error);
    budget_file_free(&file);
    return apply(office, status);
}

bool office_import(struct office *office, const char *text)
{
    return apply_file(office, text, true);
}

bool office_apply(struct office *office, const char *text)
{
    return apply_file(office, text, false);
}

bool office_sync(struct office *office, enum sync_mode mode)
{
    return apply(office, plan_sync(inputs_of(office), mode, &office->plan, &office->error));
}

bool office_charge(struct office *office, const char *holder, const char *amount, bool is_credit)
{
    return apply(office, plan_charge(inputs_of(office), holder, amount, is_credit, &office->plan,
                                     &office->error));
}

void office_open_archive(struct office *office, struct archive *archive)
{
    *archive = (struct archive){
        .source = office->source, .journal = office->journal, .live = office->priced};
    assert_int_equal(archive_open(archive, &office->error), STATUS_OK);
}

bool office_close_month(struct office *office, int64_t moment)
{
    const struct time_range month = {date_month_start(moment, 0), date_month_start(moment, 1)};
    struct archive archive;
    struct closing closing = {0};
    drop_plan(office);
    office_open_archive(office, &archive);
    enum status status = closing_check_month(&archive, month, &office->error);
    if (status == STATUS_OK)
        status = closing_read(&archive, month, &closing, &office->error);
    struct plan *plan = plan_begin(office->priced, CHANGE_CLOSE);
    for (size_t i = 0; i < closing.posting_count; i++)
        plan_add_posting(plan, closing.postings[i]);
    closing_free(&closing);
    archive_close(&archive);
    return apply(office, plan_end(plan, status, &office->plan));
}

bool office_freeze(struct office *office, enum change_action action, const char *holder)
{
    return apply(office,
                 plan_freeze(inputs_of(office), action, holder, &office->plan, &office->error));
}

bool office_adjust(struct office *office, enum change_action action, const char *holder,
                   const char *amount)
{
    drop_plan(office);
    return apply(office, plan_adjust(office->priced, action, &holder, 1, NULL, amount,
                                     &office->plan, &office->error));
}

bool office_rollover(struct office *office, struct rollover rollover)
{
    drop_plan(office);
    return apply(office, plan_rollover(office->priced, &rollover, &office->plan, &office->error));
}

bool office_refund(struct office *office, uint32_t job, const char *percent, const char *to_account)
{
    const struct books_inputs inputs = inputs_of(office);
    const struct short_text id = text_short("%" PRIu32, job);
    struct run_list runs = {0};
    const struct refund_request request = {&runs, office->journal, percent, to_account};
    enum status status = run_list_read(office->source, &(struct run_filter){.job_ids = id.text},
                                       &runs, &office->error);
    if (status == STATUS_OK)
        status = plan_refund(inputs, &request, &office->plan, &office->error);
    run_list_free(&runs);
    return apply(office, status);
}

bool office_undo(struct office *office, uint64_t entry)
{
    struct journal_entries entries = {0};
    drop_plan(office);
    enum status status = undo_read_entries(office->journal, "lab", entry, &entries, &office->error);
    if (status == STATUS_OK)
        status = plan_undo(office->priced, &entries, entry, &office->plan, &office->error);
    entries_free(&entries);
    return apply(office, status);
}

uint32_t office_submit(struct office *office, const char *who, const char *qos, uint64_t cpus,
                       uint64_t minutes)
{
    const struct holder *user = snapshot_find_holder(office->priced->snapshot, who);
    const struct tres_count tres[] = {{"cpu", cpus}, {"billing", cpus}};
    struct job job = *(const struct job *)schema_job.blank;
    job.user = user->key.user;
    job.account = user->key.account;
    job.partition = "p";
    job.qos = qos;
    job.time_limit_minutes = minutes;
    job.tres = (struct tres_list){tres, COUNT_OF(tres)};

    const uint32_t id = sandbox_submit(office->source, &job, 0);
    office_look(office);
    return id;
}

void office_edit_limit(struct office *office, const char *holder, const char *tres,
                       uint64_t minutes)
{
    simulated_set_limit(office->source, holder, tres, minutes);
    office_look(office);
}

void office_reset_usage(struct office *office, const char *holder)
{
    struct write_item item = {
        .kind = WRITE_USAGE_RESET,
        .holder = snapshot_find_holder(office->priced->snapshot, holder)->key,
    };
    struct write_request request = {.cluster = "lab", .items = &item, .count = 1};
    assert_int_equal(source_write(office->source, &request, &office->error), STATUS_OK);
    office_look(office);
}

void office_set_usage_factor(struct office *office, const char *qos, double factor)
{
    struct snapshot *state = ((struct sandbox *)office->source)->state;
    state->holders[snapshot_position(state, snapshot_find_holder(state, qos))].usage_factor =
        factor;
    office_look(office);
}
