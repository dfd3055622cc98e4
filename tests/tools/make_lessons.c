/*
 * Records the lessons from the demo, on a clock of its own, into a folder that does not have them
 * yet. It fails if a screen does not show what a caption goes on to say.
 *
 * usage: make_lessons FOLDER
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "source/sandbox/sandbox.h"
#include "ui/replay/recorder.h"

#define OPENING 1795600800
#define TEXT_OF(number) #number
#define DEMO_AT(time) "speed=0,time=" TEXT_OF(time)
#define KEY_MS 700
#define TYPING_MS 180
#define READING_MS 1500
#define READING_MS_PER_BYTE 45

struct step {
    const char *caption; /* NULL ends a lesson */
    const char *keys;    /* pressed after the caption has been read; between spaces, typed fast */
    const char *shows;   /* on the screen afterwards */
};

static const struct step raising[] = {
    {"Raise a budget", "", "ml"},
    {"The machine-learning group, ml, runs out within days, and has been granted $5,000 more. "
     "Find it with /.",
     "/ ml <Enter>", "$48,000.00"},
    {"The Burn-down pane, 2, shows how the money went, and who spent it.", "2", "priya"},
    {"Back in Budgets, + raises the selected one. The amount is money; 500h or 10% would do too.",
     "1 + 5000 <Enter>", "$53,000.00"},
    {"Nothing has changed yet. The plan shows before and after, in money and in Slurm's minutes, "
     "and the same change as a command.",
     "", "sacctmgr"},
    {"r adds a reason, which goes into the journal.", "r Autumn<Space>top-up <Enter>",
     "Autumn top-up"},
    {"y applies it; any other key cancels. The limit is written, then read back.", "y",
     "$53,000.00"},
    {"The Log pane, 5, has who changed what and why. From there u undoes a change.", "5", "Autumn"},
    {"Now try it yourself: P copies this moment into a simulator, where nothing is real.",
     "1 <Esc>", "engineering"},
    {0},
};

static const struct step explaining[] = {
    {"Find out why a job waits", "", "genomics"},
    {"nadia of genomics asks why her jobs do not start. Her account has money left, but its row "
     "says that it is blocked.",
     "/ genomics <Enter>", "medicine"},
    {"The Jobs pane, 3, shows what runs and what waits. Find hers with /.",
     "<Esc> 3 / nadia <Enter>", "medicine"},
    {"Slurm only says AssocGrpBillingMinutes. The limit that binds is that of the department, "
     "medicine: raising genomics would not help.",
     "", "AssocGrpBillingMinutes"},
    {"+ offers the raise that releases this job, on the budget that holds it.", "+",
     "Raise medicine"},
    {"That would see this one job through. The department has agreed to $2,000.",
     "<Ctrl-U> 2000 <Enter>", "$17,000.00"},
    {"y applies it, and the jobs start.", "y", "Done"},
    {"Not every wait is about money. This job asks for more time than its partition allows.",
     "/ orca-scan <Enter>", "PartitionTimeLimit"},
    {"In a shell, budgettop why JOBID gives the same answer. Go back with [ and press P to try it "
     "yourself.",
     "", "PartitionTimeLimit"},
    {0},
};

static const struct step lowering[] = {
    {"Lower a budget without killing jobs", "", "jobs are killed"},
    {"The top line says that this cluster kills jobs at the limit. chem is to give back $11,000.",
     "/ chem <Enter>", "$24,000.00"},
    {"- lowers the selected budget.", "- 11000 <Enter>", "kill"},
    {"chem has spent more than would be left, so Slurm would kill these jobs, and undo cannot "
     "bring them back. Going on needs the account's name.",
     "", "Type chem"},
    {"Tab takes the lowest budget that lets every running job finish.", "<Tab>", "sacctmgr"},
    {"This plan kills nothing, so y is enough.", "y", "Done"},
    {"The jobs run on.", "3 / chem <Enter>", "gromacs"},
    {"To see a kill without harm: go back with [, press P, and lower it all the way.", "",
     "gromacs"},
    {0},
};

static const struct {
    const char *name;
    const struct step *steps;
} lessons[] = {{"1-raise", raising}, {"2-why", explaining}, {"3-lower", lowering}};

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

static enum status record_lesson(const char *path, const struct step *steps,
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
        recorder = recorder_attach(console, lesson_clock);
        status = recorder_start(recorder, console, path, error);
        console_advance(console);
    }
    if (status == STATUS_OK)
        status = take_steps(console, recorder, steps, error);
    console_free(console);
    source_close(connection.source);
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

        status = record_lesson(path, lessons[i].steps, config, &error);
        free(path);
    }
    if (status != STATUS_OK)
        text_print_line(stderr, "make_lessons: %s", error.message);
    free(rates);
    config_free(config);
    return (int)status;
}
