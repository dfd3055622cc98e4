/*
 * Records a console for 8 simulated hours, polled every 5 s, on 1,000 associations of which 100 run
 * jobs; then seeks in the file. Prints its figures as JSON.
 *
 * usage: long_recording NEW_FILE CALC_PERIOD_SECONDS HALF_LIFE_SECONDS
 */
#include <stdlib.h>
#include <time.h>

#include "../unit/support/sandbox_load.h"
#include "base/clock.h"
#include "source/sandbox/sandbox.h"
#include "ui/replay/playback.h"
#include "ui/replay/recorder.h"

#define ACCOUNTS 200
#define USERS_EACH 4
#define BUSY_USERS 100
#define OPENING INT64_C(1795600000)
#define PAST_SECONDS (30 * DAY_SECONDS)
#define POLL_SECONDS 5
#define SEEKS 100

static int64_t simulated_ms = (OPENING + PAST_SECONDS) * 1000;
static struct error error;

static int64_t simulated_clock(void)
{
    return simulated_ms;
}

static double cpu_ms(void)
{
    return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

static void require(enum status status)
{
    if (status != STATUS_OK) {
        text_print_line(stderr, "%s", error.message);
        abort();
    }
}

static void add_holder(struct snapshot *snapshot, const char *account, const char *user)
{
    static const struct counter counters[] = {
        {"cpu", UNLIMITED, 987654321, 0},
        {"mem", UNLIMITED, 3950617284000, 0},
        {"node", UNLIMITED, 61728395, 0},
        {"billing", 9000000000, 19753086420, 0},
    };
    struct holder *holder =
        snapshot_add_holder(snapshot, user[0] != '\0' ? HOLDER_USER : HOLDER_ACCOUNT);

    holder->key.account = arena_text(&snapshot->arena, account);
    holder->key.user = arena_text(&snapshot->arena, user);
    holder->parent_account = user[0] != '\0' ? "" : "root";
    holder->id = (uint32_t)snapshot->holder_count;
    holder->settings.default_qos = "normal";
    holder->raw_usage = 19753086420.25;
    holder->counters = (struct counter_list){counters, COUNT_OF(counters)};
}

static struct source *open_cluster(int64_t calc_period_seconds, int64_t half_life_seconds)
{
    struct snapshot *snapshot = snapshot_new();
    struct partition *partition = snapshot_add_partition(snapshot);

    partition->name = "compute";
    partition->billing_weights = "CPU=20,Mem=5G";
    snapshot->cluster.name = "large";
    snapshot->cluster.taken_at = OPENING;
    snapshot->cluster.parts = PART_ALL;
    snapshot->policy.is_known = true;
    snapshot->policy.is_multifactor = true;
    snapshot->policy.enforces_limits = true;
    snapshot->policy.calc_period_seconds = calc_period_seconds;
    snapshot->policy.decay_half_life_seconds = half_life_seconds;
    snapshot_add_holder(snapshot, HOLDER_ACCOUNT)->key.account = "root";
    for (int i = 0; i < ACCOUNTS; i++) {
        add_holder(snapshot, text_short("project%d", i).text, "");
        for (int j = 0; j < USERS_EACH; j++)
            add_holder(snapshot, text_short("project%d", i).text, text_short("member%d", j).text);
    }
    snapshot_finish(snapshot);

    struct source *source = sandbox_open(snapshot, 0, NULL);

    snapshot_release(snapshot);
    for (int i = 0; i < BUSY_USERS; i++) {
        const struct short_text holder = text_short("project%d/member0", i);
        const struct sandbox_load load = {
            holder.text, "compute", NULL, "cpu=16,mem=64G,node=1", 240, 1800 + (i * 97), 1, true};

        require(sandbox_submit_load(source, &load, &error));
    }
    sandbox_advance(source, PAST_SECONDS);
    return source;
}

static struct console *new_console(const struct config *config)
{
    struct console *console = NULL;

    require(console_new(&(struct console_settings){.config = config}, &console, &error));
    return console;
}

static void record(const char *path, struct source *source, const struct config *config,
                   struct canvas *canvas)
{
    struct console *console = new_console(config);

    console_connect(console,
                    &(struct connection){.mode = CONSOLE_LIVE, .config = config, .source = source});
    require(recorder_start(recorder_attach(console, simulated_clock), console, path, &error));
    for (int64_t seconds = 0; seconds < 8 * HOUR_SECONDS; seconds += POLL_SECONDS) {
        struct snapshot *snapshot = NULL;

        require(source_read(source, &(struct read_request){.parts = PART_ALL}, &snapshot, &error));
        console_supply_snapshot(console, snapshot);
        snapshot_release(snapshot);
        if (seconds % MINUTE_SECONDS == 0)
            console_press(console, PRESS_DOWN);
        console_draw(console, canvas);
        sandbox_advance(source, POLL_SECONDS);
        simulated_ms += POLL_SECONDS * INT64_C(1000);
    }
    console_free(console);
}

static void measure_seeks(const char *path, const struct config *config, struct canvas *canvas)
{
    struct console *console = new_console(config);
    struct recording *recording = NULL;
    struct playback playback;
    double began_ms = cpu_ms();

    require(recording_open(path, &recording, &error));
    require(playback_open(&playback, recording, console, &error));
    console_draw(console, canvas);
    printf("\"open_ms\": %.1f, \"seek_ms\": [", cpu_ms() - began_ms);
    for (size_t i = 0; i < SEEKS; i++) {
        const size_t first = playback.timeline.first_position;

        began_ms = cpu_ms();
        playback_go_to(&playback, console,
                       first + ((recording->record_count - first) * (i * 61 % SEEKS) / SEEKS));
        console_draw(console, canvas);
        printf("%s%.1f", i > 0 ? ", " : "", cpu_ms() - began_ms);
    }
    printf("]");
    console_free(console);
    playback_close(&playback);
}

int main(int argc, char **argv)
{
    uint64_t calc_period_seconds = 0;
    uint64_t half_life_seconds = 0;

    if (argc != 4 || !text_to_count(argv[2], &calc_period_seconds) ||
        !text_to_count(argv[3], &half_life_seconds))
        return STATUS_USAGE;

    struct source *source = open_cluster((int64_t)calc_period_seconds, (int64_t)half_life_seconds);
    struct config *config = config_new();
    struct canvas *canvas = canvas_new(80, 24, true);

    record(argv[1], source, config, canvas);
    printf("{");
    measure_seeks(argv[1], config, canvas);
    printf("}\n");
    canvas_free(canvas);
    config_free(config);
    source_close(source);
    return 0;
}
