/* A problem that doctor or `weights check` found, with its effect and its fix. */
#ifndef BUDGETTOP_CLUSTER_FINDING_H
#define BUDGETTOP_CLUSTER_FINDING_H

#include <stddef.h>

#include "base/memory.h"
#include "cluster/schema.h"

/* Most severe first. */
enum severity {
    SEVERITY_ERROR,   /* budgets are not enforced, or budgettop cannot do its work */
    SEVERITY_WARNING, /* budgets do not mean what they seem to */
    SEVERITY_NOTE,    /* worth knowing, though it may be intended; doctor leaves these out */
};

/* Sentences start in lower case and have no full stop. */
struct finding {
    enum severity severity;
    const char *code;    /* stable; doc/budgettop.7 lists them */
    const char *subject; /* a holder, a partition or a file; "" for the whole cluster */
    const char *text;
    const char *effect;
    const char *fix;   /* a line for the file `place`, or a command */
    const char *place; /* "" if `fix` is a command */
};

extern const struct schema schema_finding;

/* A zeroed list is empty. Its texts are literals, or live in its arena. */
struct findings {
    struct finding *items;
    size_t count;
    struct arena arena;
};

/* Copies the finding's texts; NULL is "". Keeps errors before warnings. */
void findings_add(struct findings *findings, struct finding finding);
size_t findings_count(const struct findings *findings, enum severity severity);
void findings_free(struct findings *findings);

/* "error", "warning", "note" */
const char *severity_word(enum severity severity);

#endif
