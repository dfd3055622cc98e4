#include "recording/captions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"

#define TIME_COLUMNS 10
#define BLANKS " \t"
/* A list of keys ends at such a pause, or length. */
#define KEYS_PAUSE_MS 2000
#define KEYS_MAX_BYTES 60
/* Three lines of a small screen. */
#define TASK_MAX_CHARACTERS 220

static struct short_text time_text(int64_t time_ms)
{
    return text_short("%s.%03d", duration_text(time_ms / 1000).text, (int)(time_ms % 1000));
}

/* What follows "label:" at the start of `text`, in any letter case; NULL if that is not there. */
static const char *after_label(const char *text, const char *label)
{
    if (strncasecmp(text, label, strlen(label)) != 0)
        return NULL;
    text += strlen(label);
    text += strspn(text, BLANKS);
    return *text == ':' ? text + 1 + strspn(text + 1, BLANKS) : NULL;
}

static void list_caption(const struct record *record, struct buffer *text)
{
    const char *words = record->name + strspn(record->name, BLANKS);
    const bool needs_label = after_label(words, "task") || after_label(words, "goal") ||
                             after_label(words, "rule") || after_label(words, "caption");

    if (words[0] == '\0')
        return;
    buffer_format(text, "%-*s %s", TIME_COLUMNS, time_text(record->time_ms).text,
                  needs_label ? "caption: " : "");
    text_add_safe_utf8(text, words);
    buffer_add_char(text, '\n');
}

static enum status list_task(const struct recording *recording, const struct record *record,
                             struct buffer *text, struct error *error)
{
    struct arena arena = {0};
    struct lesson_task task;
    const enum status status = lesson_task_read(recording, record, &arena, &task, error);

    if (status == STATUS_OK) {
        buffer_format(text, "%-*s task:%s", TIME_COLUMNS, time_text(record->time_ms).text,
                      task.text[0] != '\0' ? " " : "");
        text_add_safe_utf8(text, task.text);
        for (size_t i = 0; i < task.demand_count; i++) {
            buffer_format(text, "\n%*s %s: ", TIME_COLUMNS, "",
                          demand_kind_word(task.demands[i].kind));
            condition_add_text(&task.demands[i].condition, text);
        }
        buffer_add_char(text, '\n');
    }
    arena_free(&arena);
    return status;
}

static bool is_caption_or_task(const struct record *record)
{
    return record->kind == RECORD_CAPTION || record->kind == RECORD_TASK;
}

static bool is_typed_character(const struct record *record)
{
    return text_equal(record->name, "type") && strlen(record->key) == 1;
}

/* Lists the keys from the action at `first` on. Returns the last action that it took. */
static size_t list_keys(const struct recording *recording, size_t first, struct buffer *text)
{
    const struct record *records = recording->records;
    const size_t start = text->length;
    size_t last = first;

    buffer_format(text, "# %-*s keys:", TIME_COLUMNS, time_text(records[first].time_ms).text);
    for (size_t i = first; i < recording->record_count && !is_caption_or_task(&records[i]) &&
                           records[i].time_ms - records[last].time_ms < KEYS_PAUSE_MS &&
                           text->length - start < KEYS_MAX_BYTES;
         i++) {
        if (records[i].kind != RECORD_ACTION || records[i].key[0] == '\0')
            continue;
        if (i == first || !is_typed_character(&records[i]) || !is_typed_character(&records[last]))
            buffer_add_char(text, ' ');
        text_add_safe_utf8(text, records[i].key);
        last = i;
    }
    buffer_add_char(text, '\n');
    return last;
}

enum status captions_list(const struct recording *recording, struct buffer *text,
                          struct error *error)
{
    for (size_t i = 0; i < recording->record_count; i++) {
        const struct record *record = &recording->records[i];

        if (record->kind == RECORD_CAPTION)
            list_caption(record, text);
        else if (record->kind == RECORD_ACTION && record->key[0] != '\0')
            i = list_keys(recording, i, text);
        else if (record->kind == RECORD_TASK &&
                 list_task(recording, record, text, error) != STATUS_OK)
            return STATUS_FAILED;
    }
    return STATUS_OK;
}

/* 1:05, 1:05.25 or 1:02:03,250. A bare number could be minutes or seconds. */
static bool parse_time(const char *word, size_t length, int64_t *time_ms)
{
    const size_t whole = strcspn(word, ".," BLANKS);
    const size_t decimals = whole < length ? length - whole - 1 : 0;
    int64_t seconds = 0;

    if (!memchr(word, ':', whole) || decimals > 3 ||
        !duration_parse(text_short("%.*s", (int)whole, word).text, &seconds) ||
        (decimals > 0 && strspn(word + whole + 1, "0123456789") != decimals))
        return false;
    *time_ms = seconds;
    for (size_t i = 0; i < 3; i++)
        *time_ms = (*time_ms * 10) + (i < decimals ? word[whole + 1 + i] - '0' : 0);
    return true;
}

static enum status add_demand(struct captions *captions, enum demand_kind kind, const char *text,
                              uint32_t line, struct error *error)
{
    struct lesson_task *task =
        captions->count > 0 ? captions->items[captions->count - 1].task : NULL;

    if (!task)
        return fail(error, "a %s belongs under a line such as '0:30 task: What to do'",
                    demand_kind_word(kind));
    if (task->demand_count == LESSON_TASK_MAX_DEMANDS)
        return fail(error, "a task has at most %d goals and rules", LESSON_TASK_MAX_DEMANDS);

    struct demand *demand = &task->demands[task->demand_count++];

    *demand = (struct demand){.kind = kind, .line = line};
    return condition_parse(text, &captions->arena, &demand->condition, error);
}

static size_t character_count(const char *utf8)
{
    size_t count = 0;

    for (; *utf8 != '\0'; utf8++)
        count += ((unsigned char)*utf8 & 0xc0) != 0x80;
    return count;
}

static enum status add_caption(struct captions *captions, struct caption caption,
                               struct error *error)
{
    const char *task = after_label(caption.text, "task");
    const char *labelled = after_label(caption.text, "caption");

    if (task && character_count(task) > TASK_MAX_CHARACTERS)
        return fail(error, "a task stays on the screen, so it has at most %d characters",
                    TASK_MAX_CHARACTERS);
    if (task) {
        caption.task = arena_new(&captions->arena, 1, sizeof *caption.task);
        caption.task->text = task;
        caption.text = "";
    } else if (labelled) {
        caption.text = labelled;
    }
    if (!task && caption.text[0] == '\0')
        return fail(error, "the caption has no text; to remove it, delete its line");
    *APPEND(captions->items, captions->count) = caption;
    return STATUS_OK;
}

/* `text` is trimmed, and in the captions' arena. */
static enum status parse_line(struct captions *captions, const char *text, uint32_t line,
                              int64_t length_ms, struct error *error)
{
    const size_t word = strcspn(text, BLANKS);
    struct caption caption = {.line = line, .text = text};

    if (text[0] == '\0' || text[0] == '#')
        return STATUS_OK;
    if (!text_is_utf8(text))
        return fail(error, "this is not UTF-8; save the file in that encoding");

    const bool has_time = parse_time(text, word, &caption.time_ms);

    if (has_time)
        caption.text += word + strspn(text + word, BLANKS);
    for (enum demand_kind kind = 0; kind < DEMAND_KIND_COUNT; kind++) {
        const char *condition = after_label(caption.text, demand_kind_word(kind));

        if (condition)
            return add_demand(captions, kind, condition, line, error);
    }
    if (!has_time)
        return fail(error,
                    "a line starts with a time such as 1:05.250, 'goal:' or 'rule:', not '%s'",
                    text_short("%.*s", (int)word, text).text);
    if (caption.time_ms > length_ms)
        return fail(error, "the recording ends at %s", time_text(length_ms).text);
    return add_caption(captions, caption, error);
}

static int compare_captions(const void *left_item, const void *right_item)
{
    const struct caption *left = left_item;
    const struct caption *right = right_item;

    if (left->time_ms != right->time_ms)
        return left->time_ms < right->time_ms ? -1 : 1;
    return (left->line > right->line) - (left->line < right->line);
}

/* So a task that has the time of a key stands just before that key. */
static bool precedes(const struct record *record, int64_t time_ms)
{
    return record->kind != RECORD_END &&
           (record->time_ms < time_ms ||
            (record->time_ms == time_ms && record->kind != RECORD_ACTION));
}

/* None goes before the first frame, where there is nothing to show or to practise on. */
static void place(struct captions *captions, const struct recording *recording)
{
    size_t position = 1;

    while (recording->records[position - 1].kind != RECORD_FRAME)
        position++;
    if (captions->count > 0)
        qsort(captions->items, captions->count, sizeof *captions->items, compare_captions);
    for (size_t i = 0; i < captions->count; i++) {
        while (position < recording->record_count &&
               precedes(&recording->records[position], captions->items[i].time_ms))
            position++;
        captions->items[i].position = position;
    }
}

enum status captions_parse(const char *text, const char *path, const struct recording *recording,
                           struct captions *captions, struct error *error)
{
    const int64_t length_ms = recording->records[recording->record_count - 1].time_ms;

    for (uint32_t line = 1; *text != '\0'; line++) {
        const size_t length = strcspn(text, "\r\n");
        char *copy = arena_copy(&captions->arena, text, length + 1, 1);

        copy[length] = '\0';
        if (parse_line(captions, text_trim(copy), line, length_ms, error) != STATUS_OK)
            return fail_within(error, "%s, line %" PRIu32, path, line);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    for (size_t i = 0; i < captions->count; i++)
        if (captions->items[i].task && !lesson_task_has_goal(captions->items[i].task))
            return fail(error,
                        "%s, line %" PRIu32 ": the task needs a line under it such as 'goal: job "
                        "17 starts'",
                        path, captions->items[i].line);
    place(captions, recording);
    return STATUS_OK;
}

void captions_free(struct captions *captions)
{
    free(captions->items);
    arena_free(&captions->arena);
}

static void write_caption(const struct caption *caption, struct buffer *copy)
{
    cJSON *body =
        caption->task ? lesson_task_to_json(caption->task) : memory_require(cJSON_CreateObject());

    if (!caption->task)
        cJSON_AddStringToObject(body, "text", caption->text);
    record_format(copy, caption->time_ms, caption->task ? RECORD_TASK : RECORD_CAPTION, body);
    cJSON_Delete(body);
}

void captions_write(const struct captions *captions, const struct recording *recording,
                    struct buffer *copy)
{
    size_t next = 0;

    record_format_header(copy, recording->started);
    for (size_t position = 1; position <= recording->record_count; position++) {
        const struct record *record = &recording->records[position - 1];

        if (!is_caption_or_task(record))
            buffer_format(copy, "[%" PRId64 ",\"%s\",%s\n", record->time_ms,
                          record_kind_word(record->kind), record->body);
        for (; next < captions->count && captions->items[next].position == position; next++)
            write_caption(&captions->items[next], copy);
    }
}
