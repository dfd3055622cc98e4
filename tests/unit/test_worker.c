/* Children, the wire and the feed, around a made-up cluster of 10,000 holders. */
#include "check.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "cluster/schema.h"
#include "source/feed.h"
#include "source/task.h"
#include "source/worker/child.h"
#include "source/worker/isolated.h"

#define ACCOUNTS 2500
#define USERS 3
#define PATIENCE_MS 60000

enum behaviour {
    ANSWERS,
    EXITS,
    HANGS
};

/* Shared with the children. */
static struct fake_cluster {
    enum behaviour behaviour;
    uint64_t used_seconds;
    int users_of_a7;
} * fake;

static void misbehave(void)
{
    progress_await(DAEMON_SLURMCTLD);
    if (fake->behaviour == EXITS) {
        (void)fputs("budgettop: fatal: out of luck\n", stderr);
        exit(EXIT_FAILURE);
    }
    while (fake->behaviour == HANGS)
        pause();
}

static void add_holder(struct snapshot *snapshot, const char *account, const char *user)
{
    struct holder *holder = snapshot_add_holder(snapshot, user[0] ? HOLDER_USER : HOLDER_ACCOUNT);
    struct counter counter = {"cpu", UNLIMITED, fake->used_seconds, 0};
    holder->key.account = account;
    holder->key.user = user;
    holder->counters.items = arena_copy(&snapshot->arena, &counter, 1, sizeof counter);
    holder->counters.count = 1;
}

static enum status read_fake(struct source *source, const struct read_request *request,
                             struct snapshot **result, struct error *error)
{
    (void)source;
    (void)error;
    misbehave();
    struct snapshot *snapshot = *result = snapshot_new();
    snapshot->cluster.parts = request->parts;
    for (int a = 0; a < ACCOUNTS; a++) {
        const char *account = arena_format(&snapshot->arena, "a%d", a);
        add_holder(snapshot, account, "");
        bool has_users =
            (request->parts & PART_USERS) ||
            (request->users_of_accounts && text_list_has(request->users_of_accounts, account));
        for (int u = 0; has_users && u < (a == 7 ? fake->users_of_a7 : USERS); u++)
            add_holder(snapshot, account, arena_format(&snapshot->arena, "u%d", u));
    }
    if (request->parts & PART_JOBS) {
        struct job *job = snapshot_add_job(snapshot);
        job->account = "a9";
        job->user = "u0";
        job->reason = "AssocGrpCPUMinutesLimit";
    }
    snapshot_finish(snapshot);
    return STATUS_OK;
}

static enum status write_fake(struct source *source, struct write_request *request,
                              struct error *error)
{
    (void)source;
    request->items[0].new_minutes = 42;
    enum status status = write_request_run_hook(request, error);
    misbehave();
    return status;
}

static void close_fake(struct source *source)
{
    (void)source;
}

static const struct source_operations operations = {
    .read = read_fake, .write = write_fake, .close = close_fake};
static struct source inner = {.operations = &operations, .name = "fake", .reads_in_parts = true};

static struct source *open_fake(enum behaviour behaviour)
{
    *fake = (struct fake_cluster){behaviour, 1, USERS};
    return isolated_wrap(&inner, behaviour == HANGS ? 1 : PATIENCE_MS / 1000);
}

static void a_snapshot_arrives_whole_and_finished(void **state)
{
    (void)state;
    struct source *source = open_fake(ANSWERS);
    struct read_request request = {.parts = PART_ALL};
    struct snapshot *here;
    struct snapshot *sent;
    struct error error;
    assert_int_equal(source_read(&inner, &request, &here, &error), STATUS_OK);
    assert_int_equal(source_read(source, &request, &sent, &error), STATUS_OK);
    assert_int_equal(sent->holder_count, here->holder_count);
    for (size_t i = 0; i < here->holder_count; i++) {
        assert_true(schema_equal(&schema_holder, &sent->holders[i], &here->holders[i]));
        assert_int_equal(sent->holders[i].subtree_end, here->holders[i].subtree_end);
        assert_ptr_equal(snapshot_find_holder(sent, here->holders[i].name), &sent->holders[i]);
    }
    assert_string_equal(snapshot_holder_at(sent, sent->jobs[0].holder)->name, "a9/u0");
    snapshot_release(here);
    snapshot_release(sent);
    source_close(source);
}

static void a_fault_fails_a_read_and_leaves_a_write_uncertain(void **state)
{
    (void)state;
    static const char *const causes[] = {[EXITS] = "out of luck", [HANGS] = "timed out"};
    for (enum behaviour behaviour = EXITS; behaviour <= HANGS; behaviour++) {
        struct source *source = open_fake(behaviour);
        struct snapshot *snapshot;
        struct error error;
        assert_int_equal(source_read(source, &(struct read_request){0}, &snapshot, &error),
                         STATUS_FAILED);
        assert_non_null(strstr(error.message, causes[behaviour]));
        struct write_item item = {0};
        struct write_request request = {.items = &item, .count = 1};
        assert_int_equal(source_write(source, &request, &error), STATUS_UNCERTAIN);
        assert_true(behaviour == HANGS || item.new_minutes == 42);
        source_close(source);
    }
}

static enum status answer_at_length(struct source *source, void *context, struct buffer *answer,
                                    struct error *error)
{
    (void)source;
    if (context)
        (void)raise(SIGKILL);
    for (int i = 0; i < 100000; i++)
        buffer_add_text(answer, "0123456789");
    return fail_usage(error, "as asked");
}

static void a_task_gives_its_answer_or_reports_a_dead_child(void **state)
{
    (void)state;
    struct task *tasks[] = {task_start(&inner, TASK_READS, answer_at_length, NULL),
                            task_start(&inner, TASK_READS, answer_at_length, &inner),
                            task_start(&inner, TASK_WRITES, answer_at_length, &inner)};
    static const enum status statuses[] = {STATUS_USAGE, STATUS_FAILED, STATUS_UNCERTAIN};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        while (!task_advance(tasks[i]))
            assert_int_equal(
                poll(&(struct pollfd){task_descriptor(tasks[i]), POLLIN, 0}, 1, PATIENCE_MS), 1);
        const struct buffer *answer;
        struct error error;
        assert_int_equal(task_result(tasks[i], &answer, &error), statuses[i]);
        assert_int_equal(answer->length, i ? 0 : 1000000);
        assert_non_null(strstr(error.message, i ? "signal 9" : "as asked"));
        assert_int_equal(task_descriptor(tasks[i]), -1);
        task_free(tasks[i]);
    }
}

static const struct feed_state *next_state(struct feed *feed)
{
    int64_t ends_ms = clock_monotonic_ms() + PATIENCE_MS;
    while (!feed_advance(feed)) {
        assert_true(clock_monotonic_ms() < ends_ms);
        (void)poll(&(struct pollfd){feed_descriptor(feed), POLLIN, 0}, 1, feed_timeout_ms(feed));
    }
    return feed_state(feed);
}

static uint64_t used_by(const struct snapshot *snapshot, const char *name)
{
    return holder_counter(snapshot_find_holder(snapshot, name), "cpu").used_seconds;
}

static void the_feed_rereads_focused_rows_and_carries_the_rest_over(void **state)
{
    (void)state;
    struct source *source = open_fake(ANSWERS);
    struct feed *feed = feed_open(source, 1000);
    assert_int_equal(next_state(feed)->snapshot->holder_count, ACCOUNTS);
    assert_int_equal(next_state(feed)->snapshot->job_count, 1);
    assert_int_equal(next_state(feed)->snapshot->holder_count, ACCOUNTS * (1 + USERS));

    /* The worker dies, and the one that replaces it goes on from the same rows. */
    *fake = (struct fake_cluster){EXITS, 2, USERS - 1};
    feed_focus(feed, &(struct read_request){.parts = PART_NODES, .users_of_accounts = "a7"});
    const struct feed_state *now = next_state(feed);
    assert_true(now->is_stale);
    assert_non_null(strstr(now->problem.message, "out of luck"));
    assert_int_equal(used_by(now->snapshot, "a1"), 1);
    fake->behaviour = ANSWERS;
    while (now->is_stale)
        now = next_state(feed);

    assert_int_equal(now->snapshot->holder_count, ACCOUNTS * (1 + USERS) - 1);
    assert_null(snapshot_find_holder(now->snapshot, "a7/u2"));
    assert_int_equal(used_by(now->snapshot, "a1"), 2);
    assert_int_equal(used_by(now->snapshot, "a7/u1"), 2);
    assert_int_equal(used_by(now->snapshot, "a9/u1"), 2);
    assert_int_equal(used_by(now->snapshot, "a1/u1"), 1);
    feed_close(feed);
    source_close(source);
}

int main(void)
{
    fake = mmap(NULL, sizeof *fake, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_arrives_whole_and_finished),
        cmocka_unit_test(a_fault_fails_a_read_and_leaves_a_write_uncertain),
        cmocka_unit_test(a_task_gives_its_answer_or_reports_a_dead_child),
        cmocka_unit_test(the_feed_rereads_focused_rows_and_carries_the_rest_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
