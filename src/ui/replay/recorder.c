#include "ui/replay/recorder.h"

#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "recording/writer.h"

#define SYNC_INTERVAL_MS 1000
#define FILE_PROMPT "record"
#define CAPTION_PROMPT "caption"

struct recorder {
    recorder_clock clock;
    int64_t epoch_offset_ms; /* added to clock_monotonic_ms to give the real time */
    struct writer *writer;   /* NULL while it is idle */
    char *path;
    int64_t started_ms;
    int64_t synced_ms;
    bool wants_all_panes; /* to fetch what they show, so that a replay can explore them */
    bool is_prompting;    /* its own prompts are no part of the recording */
};

static int64_t now_ms(const struct recorder *recorder)
{
    return recorder->clock ? recorder->clock() : clock_monotonic_ms() + recorder->epoch_offset_ms;
}

static int64_t time_ms(const struct recorder *recorder)
{
    return now_ms(recorder) - recorder->started_ms;
}

static void add_view(struct recorder *recorder, const struct console *console,
                     const struct console_event *cause)
{
    cJSON *view = console_save_view(console);

    if (cause && cause->kind == EVENT_ACTION)
        writer_add_action(recorder->writer, time_ms(recorder), action_info(cause->action)->name,
                          cause->key != PRESS_NONE ? key_text(cause->key).text : "", view);
    else
        writer_add_view(recorder->writer, time_ms(recorder), view);
    cJSON_Delete(view);
}

static void add_answer(struct recorder *recorder, const struct answer *answer)
{
    if (answer->state != ANSWER_AWAITED)
        writer_add_answer(recorder->writer, time_ms(recorder), answer->name,
                          answer->state == ANSWER_FAILED, answer->text);
}

static void add_snapshot(struct recorder *recorder, const struct console *console)
{
    const struct priced_snapshot *priced = console_priced_snapshot(console);

    if (priced)
        writer_add_snapshot(recorder->writer, time_ms(recorder), priced->snapshot);
}

static void add_all_data(struct recorder *recorder, const struct console *console)
{
    static const char *const mode_words[] = {
        [CONSOLE_LIVE] = "live",
        [CONSOLE_DEMO] = "demo",
        [CONSOLE_PRACTICE] = "practice",
        [CONSOLE_REPLAY] = "replay",
    };
    const struct connection *connection = console_connection(console);
    struct answer answer;

    writer_add_source(recorder->writer, time_ms(recorder), mode_words[connection->mode],
                      connection->config);
    recorder->wants_all_panes = true;
    for (size_t i = 0; console_answer_at(console, i, &answer); i++)
        add_answer(recorder, &answer);
    add_snapshot(recorder, console);
}

static enum status stop(struct recorder *recorder, struct error *error)
{
    struct writer *writer = recorder->writer;

    recorder->writer = NULL;
    return writer ? writer_close(writer, time_ms(recorder), error) : STATUS_OK;
}

static void stop_and_report(struct recorder *recorder, struct console *console)
{
    struct error error;

    if (stop(recorder, &error) == STATUS_OK)
        console_say(console, STYLE_GOOD, "Saved %s", recorder->path);
    else
        console_say(console, STYLE_DANGER, "Recording stopped: %s", error.message);
}

enum status recorder_start(struct recorder *recorder, struct console *console, const char *path,
                           struct error *error)
{
    recorder->started_ms = now_ms(recorder);
    recorder->synced_ms = recorder->started_ms;
    if (writer_open(path, recorder->started_ms / 1000, &recorder->writer, error) != STATUS_OK)
        return STATUS_FAILED;
    free(recorder->path);
    recorder->path = memory_copy_text(path);
    add_all_data(recorder, console);
    add_view(recorder, console, NULL);
    return !writer_problem(recorder->writer) ? STATUS_OK : stop(recorder, error);
}

void recorder_add_caption(struct recorder *recorder, const char *text)
{
    if (recorder->writer && text[0] != '\0')
        writer_add_caption(recorder->writer, time_ms(recorder), text);
}

static void observe(void *context, struct console *console, const struct console_event *event)
{
    struct recorder *recorder = context;

    if (recorder->is_prompting && event->kind == EVENT_ACTION) {
        recorder->is_prompting =
            event->action != ACTION_CANCEL && (event->action != ACTION_ACCEPT || !recorder->writer);
        return;
    }
    if (!recorder->writer || event->action == ACTION_RECORD)
        return;
    recorder->wants_all_panes |= event->kind == EVENT_ACTION && event->action == ACTION_CONFIRM;
    if (event->kind == EVENT_CONNECTED)
        add_all_data(recorder, console);
    else if (event->kind == EVENT_SNAPSHOT)
        add_snapshot(recorder, console);
    else if (event->kind == EVENT_ANSWER)
        add_answer(recorder, event->answer);
    else
        add_view(recorder, console, event);
}

static bool offers(const void *context, const struct console *console, enum action action)
{
    const struct recorder *recorder = context;

    (void)console;
    return action == ACTION_RECORD || (action == ACTION_CAPTION && recorder->writer);
}

static struct short_text default_file_name(const struct recorder *recorder)
{
    const time_t now = (time_t)(now_ms(recorder) / 1000);
    struct tm local = {0};
    struct short_text name = {""};
    localtime_r(&now, &local);
    (void)strftime(name.text, sizeof name.text, "budgettop-%Y%m%d-%H%M%S.jsonl", &local);
    return name;
}

static void start_and_report(struct recorder *recorder, struct console *console)
{
    struct error error;
    if (recorder_start(recorder, console, default_file_name(recorder).text, &error) == STATUS_OK)
        console_say(console, STYLE_DIM, "Recording to %s", recorder->path);
    else
        console_say(console, STYLE_DANGER, "%s", error.message);
}

static bool act(void *context, struct console *console, enum action action)
{
    struct recorder *recorder = context;
    if (!offers(recorder, console, action))
        return false;
    if (action == ACTION_CAPTION) {
        recorder->is_prompting = true;
        console_prompt(console, CAPTION_PROMPT, "Caption", "");
    } else if (recorder->writer) {
        stop_and_report(recorder, console);
    } else if (console_connection(console)->is_readonly) {
        /* No prompt: a login with no shell must not get to choose a name such as .bashrc. */
        start_and_report(recorder, console);
    } else {
        recorder->is_prompting = true;
        console_prompt(console, FILE_PROMPT, "Record to", default_file_name(recorder).text);
    }
    return true;
}

static enum status submit(void *context, struct console *console, const char *prompt_name,
                          const char *text, struct error *error)
{
    struct recorder *recorder = context;

    if (!text_equal(prompt_name, FILE_PROMPT)) {
        recorder_add_caption(recorder, text);
        return STATUS_OK;
    }
    if (text[0] == '\0')
        return fail(error, "type the name of a new file");
    char *path = file_typed_path(text);
    const enum status status = recorder_start(recorder, console, path, error);
    free(path);
    return status;
}

static int timeout_ms(const void *context)
{
    const struct recorder *recorder = context;

    if (!recorder->writer || !writer_needs_sync(recorder->writer))
        return -1;

    const int64_t wait_ms = recorder->synced_ms + SYNC_INTERVAL_MS - now_ms(recorder);

    return wait_ms > 0 && !writer_problem(recorder->writer) ? (int)wait_ms : 0;
}

static void advance(void *context, struct console *console)
{
    struct recorder *recorder = context;

    if (recorder->wants_all_panes && console_priced_snapshot(console) &&
        !console_is_writing(console)) {
        recorder->wants_all_panes = false;
        console_update_all_panes(console);
    }
    /* Data can move the selection. Not in `observe`: answers come while a pane is half updated. */
    if (recorder->writer)
        add_view(recorder, console, NULL);
    if (timeout_ms(recorder) != 0)
        return;
    writer_sync(recorder->writer);
    recorder->synced_ms = now_ms(recorder);
    if (writer_problem(recorder->writer))
        stop_and_report(recorder, console);
}

static const char *badge(const void *context)
{
    const struct recorder *recorder = context;

    return recorder->writer ? "REC" : NULL;
}

static void close_recorder(void *context)
{
    struct recorder *recorder = context;
    struct error error;

    if (stop(recorder, &error) != STATUS_OK)
        text_print_line(stderr, "budgettop: the recording is cut short: %s", error.message);
    free(recorder->path);
    free(recorder);
}

struct recorder *recorder_attach(struct console *console, recorder_clock clock)
{
    static const struct companion_type type = {
        .observe = observe,
        .offers = offers,
        .act = act,
        .submit = submit,
        .timeout_ms = timeout_ms,
        .advance = advance,
        .badge = badge,
        .close = close_recorder,
    };
    struct recorder *recorder = memory_new(1, sizeof *recorder);

    recorder->clock = clock;
    recorder->epoch_offset_ms = (clock_now() * 1000) - clock_monotonic_ms();
    console_add_companion(console, &type, recorder);
    return recorder;
}
