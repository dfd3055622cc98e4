/* A dialog: it asks for a target and an amount, shows a plan to confirm, or shows a failure. */
#ifndef BUDGETTOP_UI_FRAME_DIALOG_H
#define BUDGETTOP_UI_FRAME_DIALOG_H

#include <cjson/cJSON.h>

#include "change/books/plans.h"
#include "source/task.h"
#include "ui/frame/console.h"
#include "ui/widgets/editor.h"

enum dialog_stage {
    STAGE_CLOSED,
    STAGE_TARGET, /* of a move; or which grant to end */
    STAGE_AMOUNT,
    STAGE_PLAN,
    STAGE_REASON,
    STAGE_FAILURE,
    STAGE_TERM, /* a question about a new grant that is not the last */
    STAGE_COUNT,
};

/* A plan that needs the journal or the database, which a child reads first. */
struct awaited_plan {
    struct task *task; /* NULL if none is awaited */
    enum status (*make)(const struct console *console, const struct buffer *answer,
                        struct plan **plan, struct error *error);
    const char *refusal; /* what goes before the cause if it fails, such as "Cannot undo: " */
};

/* A zeroed dialog is closed. Its texts are in its arena; dialog_open makes them all "". */
struct dialog {
    /* What is on the screen, and so in a recording. */
    enum dialog_stage stage;
    const char *title;
    struct plan_line *lines;
    size_t line_count;
    size_t top;
    const char *question;
    const char *hint; /* of a plan: what stands in place of its key while it is rehearsed */
    const char *problem;
    const char *reason;
    const char *name_to_type;
    bool has_safe_amount;
    struct editor editor;

    /* What it is about. One that was restored from a recording has none of this. */
    bool is_restored;
    enum action action;
    const char **holders;
    size_t holder_count;
    const char *tres; /* NULL for each holder's own */
    const char *target;
    struct plan *plan;
    struct awaited_plan awaited;
    struct task *rehearsal;   /* of the plan, until it has answered; else NULL */
    const char *other_holder; /* of a raise: the limit that Tab switches to, or NULL */
    const char *other_tres;
    struct grant_request grant; /* as far as it has been asked for */

    bool is_seen; /* this stage has been shown, and every key from before that has been read */

    size_t page_lines; /* in view when it was last drawn */
    struct arena arena;
};

void dialog_open(struct dialog *dialog, enum dialog_stage stage);
void dialog_close(struct dialog *dialog);
void dialog_add_line(struct dialog *dialog, enum line_style style, const char *text);
/* Makes its lines those of its plan. */
void dialog_list_plan(struct dialog *dialog, int screen_width);
void dialog_show_failure(struct dialog *dialog, const char *title, const char *message);

/* With nothing typed and nothing asked yet. */
void dialog_enter_stage(struct dialog *dialog, enum dialog_stage stage);

/* What it waits for before it has a plan; or NULL. */
struct task *dialog_task(const struct dialog *dialog);
/* That, or the rehearsal of its plan: the one to poll; or NULL. */
struct task *dialog_running_task(const struct dialog *dialog);
/* Whether it has a line to type in. */
bool dialog_has_field(const struct dialog *dialog);
/* The columns that a dialog's lines may have on a screen so wide. */
int dialog_columns(int screen_width);
/* `badge` is "" for a real cluster. */
void dialog_draw(struct dialog *dialog, struct canvas *canvas, struct rect area, const char *badge);

#endif
