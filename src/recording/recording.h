/*
 * A recording, opened for reading. Opening only indexes the lines: snapshots are decoded when they
 * are asked for. A "position" is a number of records played, from 0 to record_count.
 */
#ifndef BUDGETTOP_RECORDING_RECORDING_H
#define BUDGETTOP_RECORDING_RECORDING_H

#include "cluster/snapshot.h"
#include "config/config.h"
#include "recording/record.h"

struct record {
    enum record_kind kind;
    bool has_view;
    uint32_t line;
    int64_t time_ms;  /* never less than that of the record before */
    const char *body; /* as text: see recording_body */
    const char
        *name; /* of an answer or action; a source's mode; a caption's or task's text; or "" */
    const char *key; /* that caused an action; or "" */
};

struct recording {
    const char *path;
    int64_t started;
    struct record *records; /* the first is a source, and at least one is a frame */
    size_t record_count;
    struct short_text flaw; /* why it stops short, such as "is cut short"; "" if it is whole */

    /* Private. */
    struct buffer content;
    struct arena arena;
    struct snapshot *draft;
    const struct record *last_applied;
};

/*
 * A cut or damaged file opens up to that point. Fails if it is not a recording, is of a later
 * format, is too large, or stops before its first frame. The caller frees it; NULL is allowed.
 */
enum status recording_open(const char *path, struct recording **recording, struct error *error);
/* Takes over `content`. */
enum status recording_parse(struct buffer *content, const char *path, struct recording **recording,
                            struct error *error);
void recording_free(struct recording *recording);

/* The latest record of each kind at a position. All but the source may be NULL. */
struct active_records {
    const struct record *source;
    const struct record *snapshot; /* a frame or a change */
    const struct record *view;
    const struct record *caption;
};

struct active_records recording_active_records(const struct recording *recording, size_t position);

/* These fail, naming the line, if it is damaged. The caller deletes, frees or releases. */
enum status recording_body(const struct recording *recording, const struct record *record,
                           cJSON **body, struct error *error);
enum status recording_rates(const struct recording *recording, const struct record *source,
                            struct config **config, struct error *error);
/* Quickest going forwards. */
enum status recording_snapshot(struct recording *recording, const struct record *record,
                               struct snapshot **snapshot, struct error *error);

#endif
