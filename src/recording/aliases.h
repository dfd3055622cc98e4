/*
 * Replacements for names: chem is account3 wherever it occurs. First learn every name, then all
 * that was typed, then call aliases_assign. A zeroed table is empty.
 */
#ifndef BUDGETTOP_RECORDING_ALIASES_H
#define BUDGETTOP_RECORDING_ALIASES_H

#include <stdbool.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/name_index.h"

/* A typed fragment that is part of several names goes to the kind that comes first here. */
enum name_kind {
    NAME_ACCOUNT,
    NAME_QOS,
    NAME_USER,
    NAME_GRANT, /* it and those above may be all digits */
    NAME_PARTITION,
    NAME_JOB,
    NAME_CLUSTER,
    NAME_NODE,
    NAME_GROUP,
    NAME_FEATURE,
    NAME_CODE, /* a cost centre or an order number */
    NAME_TEXT, /* typed, and part of no name */
    NAME_KIND_COUNT,
};

struct aliases {
    struct alias *items;
    size_t count;
    struct name_index by_name;  /* as spelled, and in lower case */
    struct name_index by_typed; /* fragments, in lower case */
    struct arena arena;
};

void aliases_learn(struct aliases *aliases, const char *name, enum name_kind kind);
void aliases_learn_typed(struct aliases *aliases, const char *typed);
void aliases_assign(struct aliases *aliases);
void aliases_free(struct aliases *aliases);

/* "", "root" and names that were not learnt come back unchanged. */
const char *aliases_of_name(const struct aliases *aliases, const char *name);
/* Adds a sentence, with aliases for the names in it, and without paths and addresses. */
void aliases_add_prose(const struct aliases *aliases, const char *prose, struct buffer *text);
/* Adds what was typed: amounts stay, and a fragment of a name becomes that name's alias. */
void aliases_add_typed(const struct aliases *aliases, const char *typed, struct buffer *text);

#endif
