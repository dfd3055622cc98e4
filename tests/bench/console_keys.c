/*
 * Usage: console_keys COLUMNS ROWS
 * Milliseconds from a key to a drawn canvas with 60,000 rows, for the keys that touch them all.
 */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "ui/frame/control.h"

#define ACCOUNTS 10000
#define USERS_PER_ACCOUNT 5
#define ACCOUNTS_PER_DEPARTMENT 50
#define ROUNDS 9

static void add_row(struct snapshot *snapshot, const char *account, const char *user,
                    const char *parent)
{
    struct counter counter = {"billing", user[0] ? UNLIMITED : 1000000,
                              snapshot->holder_count * 7919 % 1100000 * 60, 0};
    struct holder *holder = snapshot_add_holder(snapshot, user[0] ? HOLDER_USER : HOLDER_ACCOUNT);
    holder->key.account = arena_text(&snapshot->arena, account);
    holder->key.user = arena_text(&snapshot->arena, user);
    holder->parent_account = arena_text(&snapshot->arena, parent);
    holder->limits = holder->usage = KNOWLEDGE_KNOWN;
    holder->counters =
        (struct counter_list){arena_copy(&snapshot->arena, &counter, 1, sizeof counter), 1};
}

static struct snapshot *national_centre(void)
{
    struct snapshot *snapshot = snapshot_new();
    snapshot->cluster.parts = PART_ALL;
    snapshot->policy.is_known = snapshot->policy.is_multifactor = true;
    snapshot->policy.enforces_limits = true;
    snapshot->policy.reset_period = RESET_QUARTERLY;
    for (int i = 0; i < ACCOUNTS; i++) {
        struct short_text department = text_short("dept%d", i / ACCOUNTS_PER_DEPARTMENT);
        struct short_text account = text_short("proj%d", i);
        if (i % ACCOUNTS_PER_DEPARTMENT == 0)
            add_row(snapshot, department.text, "", "");
        add_row(snapshot, account.text, "", department.text);
        for (int user = 0; user < USERS_PER_ACCOUNT; user++)
            add_row(snapshot, account.text, text_short("u%d", user).text, "");
    }
    snapshot_finish(snapshot);
    return snapshot;
}

/* Processor time, so that a busy machine does not count. */
static double used_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_ms(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

struct trial {
    const char *what;
    const char *before;
    const char *key; /* NULL: a new snapshot comes instead */
    const char *after;
};

static double median_ms(struct console *console, struct canvas *canvas, const struct trial *trial)
{
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        console_type(console, trial->before);
        console_draw(console, canvas);
        double began = used_ms();
        if (trial->key)
            console_type(console, trial->key);
        else
            console_supply_snapshot(console, console_priced_snapshot(console)->snapshot);
        console_draw(console, canvas);
        times[round] = used_ms() - began;
        console_type(console, trial->after);
    }
    qsort(times, ROUNDS, sizeof times[0], compare_ms);
    return times[ROUNDS / 2];
}

int main(int count, char **words)
{
    static const struct trial trials[] = {
        {"nothing new", "", "", ""},
        {"down", "", "j", ""},
        {"unfold all", "", "*", "**"},
        {"a letter of a filter", "/", "u", "<Esc>"},
        {"sort by trouble", "", ">", "<"},
        {"sort by used, all unfolded", "*>", ">", "<<**"},
        {"a poll", "", NULL, ""},
        {"a poll, all unfolded and sorted", "*>>", NULL, "<<**"},
        {"the same, sorted by spent", "*<<<", NULL, ">>>**"},
        {"the same, sorted by run-out date", "*<", NULL, ">**"},
    };
    struct config *config = config_new();
    struct console *console = NULL;
    struct error error;
    if (count != 3 || !setlocale(LC_CTYPE, "C.UTF-8") ||
        config_parse(config, "[money]\ntres = billing\nprice = 0.05\n", "", &error) != STATUS_OK ||
        console_new(&(struct console_settings){.config = config}, &console, &error) != STATUS_OK)
        return EXIT_FAILURE;
    struct canvas *canvas =
        canvas_new((int)strtol(words[1], NULL, 10), (int)strtol(words[2], NULL, 10), false);
    struct snapshot *snapshot = national_centre();
    console_connect(console, &(struct connection){.mode = CONSOLE_REPLAY, .config = config});
    console_supply_snapshot(console, snapshot);
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        printf("%s\t%.2f\n", trials[i].what, median_ms(console, canvas, &trials[i]));
    snapshot_release(snapshot);
    canvas_free(canvas);
    console_free(console);
    config_free(config);
    return EXIT_SUCCESS;
}
