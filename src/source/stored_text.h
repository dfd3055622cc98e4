/* Parses strings from Slurm's database: TRES lists, logged SQL, task masks. Safe on any input. */
#ifndef BUDGETTOP_SOURCE_STORED_TEXT_H
#define BUDGETTOP_SOURCE_STORED_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

struct stored_count {
    uint32_t id; /* of a TRES */
    uint64_t count;
};

/*
 * Steps through "1=4,5=600", which may be NULL and also ends at a quote. Skips entries whose count
 * is a special value of Slurm's (INFINITE64, NO_VAL64, NO_CONSUME_VAL64).
 */
bool stored_next_count(const char **rest, struct stored_count *count);
uint64_t stored_count_of(const char *stored, uint32_t id, uint64_t if_absent);

/* An assignment to GrpTRESMins in the SQL of an entry in Slurm's transaction log. */
struct stored_assignment {
    bool is_of_qos;
    uint32_t id;        /* of the row; 0 if the entry adds a row, and names it elsewhere */
    const char *limits; /* points into the SQL: for stored_next_count */
};

bool stored_next_assignment(const char **rest, struct stored_assignment *assignment);
/* The N of "id_assoc=N", which names a new association; 0 for any other text. */
uint32_t stored_association_id(const char *where);

/* Adds the tasks of an array, kept as a mask such as "0x3F1", as sacct writes them: "0,4-9". */
void stored_add_task_ranges(struct buffer *text, const char *mask);

#endif
