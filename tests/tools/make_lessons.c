/*
 * Records the lessons from the demo, on a clock of its own, into a folder that does not have them
 * yet. It fails if a screen does not show what a caption goes on to say.
 *
 * usage: make_lessons FOLDER
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/file.h"
#include "lesson_scripts.h"
#include "recording/captions.h"
#include "source/sandbox/sandbox.h"
#include "ui/replay/recorder.h"
#include "ui/replay/tasks/recaption.h"

#define OPENING 1795600800
#define TEXT_OF(number) #number
#define DEMO_AT(time) "speed=0,time=" TEXT_OF(time)
#define KEY_MS 700
#define TYPING_MS 180
#define READING_MS 1500
#define READING_MS_PER_BYTE 45

static int64_t now_ms;

static int64_t lesson_clock(void)
{
    return now_ms;
}

static void press_keys(struct console *console, const char *keys, struct canvas *canvas)
{
    while (*keys != '\0') {
        const size_t length = keys[0] == '<' ? strcspn(keys, ">") + 1 : 1;

        console_type(console, text_short("%.*s", (int)length, keys).text);
        console_draw(console, canvas);
        console_advance(console);
        keys += length;
        now_ms += *keys == ' ' || *keys == '\0' ? KEY_MS : TYPING_MS;
        keys += *keys == ' ';
    }
}

static enum status take_steps(struct console *console, struct recorder *recorder,
                              const struct step *steps, struct error *error)
{
    struct canvas *canvas = canvas_new(80, 24, true);
    struct canvas *large = canvas_new(200, 50, true);
    struct buffer screen = {0};
    enum status status = STATUS_OK;

    for (const struct step *step = steps; step->caption && status == STATUS_OK; step++) {
        recorder_add_caption(recorder, step->caption);
        now_ms += READING_MS + ((int64_t)strlen(step->caption) * READING_MS_PER_BYTE);
        press_keys(console, step->keys, canvas);
        /* So that the lesson has what a large screen's boxes show. */
        console_draw(console, large);
        console_draw(console, canvas);
        buffer_truncate(&screen, 0);
        canvas_add_text(canvas, &screen);
        printf("%s\n%s\n", step->caption, screen.bytes);
        if (!strstr(screen.bytes, step->shows))
            status = fail(error, "the last screen does not show \"%s\"", step->shows);
    }
    buffer_free(&screen);
    canvas_free(large);
    canvas_free(canvas);
    return status;
}

static enum status record_lesson(const char *path, const struct lesson *lesson,
                                 const struct config *config, struct error *error)
{
    struct connection connection = {.mode = CONSOLE_DEMO, .config = config};
    struct console *console = NULL;
    struct recorder *recorder = NULL;
    enum status status = sandbox_open_demo(&connection.source, error);

    now_ms = OPENING * INT64_C(1000);
    if (status == STATUS_OK)
        status = console_new(&(struct console_settings){.config = config}, &console, error);
    if (status == STATUS_OK) {
        console_connect(console, &connection);
        console_advance(console);
        console_type(console, lesson->preparation);
        recorder = recorder_attach(console, lesson_clock);
        status = recorder_start(recorder, console, path, error);
        console_advance(console);
    }
    if (status == STATUS_OK)
        status = take_steps(console, recorder, lesson->steps, error);
    console_free(console);
    source_close(connection.source);
    return status;
}

/* As a trainer would, so that the task is checked. */
static enum status set_task(const char *path, const char *task, struct error *error)
{
    struct recording *recording = NULL;
    struct buffer text = {0};
    struct buffer copy = {0};
    enum status status = recording_open(path, &recording, error);

    if (status == STATUS_OK)
        status = captions_list(recording, &text, error);
    buffer_format(&text, "0:00 task: %s", task);
    if (status == STATUS_OK)
        status = recaption_recording(recording, text.bytes, path, &copy, error);
    if (status == STATUS_OK)
        status = file_replace(path, copy.bytes, copy.length, error);
    buffer_free(&copy);
    buffer_free(&text);
    recording_free(recording);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return STATUS_USAGE;
    setenv("BUDGETTOP_DEMO", DEMO_AT(OPENING), 1);
    setenv("TZ", "UTC", 1);
    tzset();

    struct config *config = config_new();
    char *rates = sandbox_demo_config();
    struct error error;
    enum status status = config_parse(config, rates, "the demo", &error);

    for (size_t i = 0; i < COUNT_OF(lessons) && status == STATUS_OK; i++) {
        char *path = memory_format("%s/%s.jsonl", argv[1], lessons[i].name);

        status = record_lesson(path, &lessons[i], config, &error);
        if (status == STATUS_OK)
            status = set_task(path, lessons[i].task, &error);
        free(path);
    }
    if (status != STATUS_OK)
        text_print_line(stderr, "make_lessons: %s", error.message);
    free(rates);
    config_free(config);
    return (int)status;
}
