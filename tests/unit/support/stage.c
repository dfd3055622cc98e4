#include "stage.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "../check.h"
#include "fixture.h"
#include "simulated.h"
#include "ui/replay/player.h"

#define DEMO_TIME 1798200000

static const struct source_operations *sandbox_operations;
static struct source_operations counting_operations;
static size_t write_count;

static enum status count_write(struct source *source, struct write_request *request,
                               struct error *error)
{
    write_count++;
    return sandbox_operations->write(source, request, error);
}

size_t stage_writes(void)
{
    return write_count;
}

static void open_console(struct stage *stage, struct connection connection)
{
    struct error error;
    char *prices = sandbox_demo_config();
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    *stage = (struct stage){.config = fixture_config(prices), .source = connection.source};
    free(prices);
    assert_int_equal(
        console_new(&(struct console_settings){.config = stage->config}, &stage->console, &error),
        STATUS_OK);
    connection.config = stage->config;
    console_connect(stage->console, &connection);
    stage_resize(stage, 80, 24);
}

void stage_open(struct stage *stage, struct source *source, bool is_readonly)
{
    if (!source)
        source = simulated_demo(7, DEMO_TIME);
    sandbox_operations = source->operations;
    counting_operations = *source->operations;
    counting_operations.write = count_write;
    source->operations = &counting_operations;
    write_count = 0;
    open_console(stage, (struct connection){
                            .mode = CONSOLE_DEMO, .source = source, .is_readonly = is_readonly});
    stage_type(stage, "");
}

void stage_open_replay(struct stage *stage, const struct snapshot *snapshot)
{
    open_console(stage, (struct connection){.mode = CONSOLE_REPLAY});
    console_supply_snapshot(stage->console, snapshot);
}

void stage_open_player(struct stage *stage, struct recording *recording)
{
    struct error error;
    open_console(stage, (struct connection){.mode = CONSOLE_REPLAY});
    assert_int_equal(player_attach(stage->console, recording, true, &error), STATUS_OK);
}

void stage_close(struct stage *stage)
{
    console_free(stage->console);
    source_close(stage->source);
    config_free(stage->config);
    canvas_free(stage->canvas);
    buffer_free(&stage->screen);
}

void stage_resize(struct stage *stage, int width, int height)
{
    canvas_free(stage->canvas);
    stage->canvas = canvas_new(width, height, false);
}

const char *stage_type(struct stage *stage, const char *keys)
{
    console_type(stage->console, keys);
    console_advance(stage->console);
    console_draw(stage->console, stage->canvas);
    buffer_truncate(&stage->screen, 0);
    canvas_add_text(stage->canvas, &stage->screen);
    return buffer_text(&stage->screen);
}

void stage_expect(struct stage *stage, const char *keys, const char *text)
{
    if (!strstr(stage_type(stage, keys), text)) {
        (void)fputs(buffer_text(&stage->screen), stderr);
        fail_msg("after \"%s\" the screen lacks \"%s\"", keys, text);
    }
}
