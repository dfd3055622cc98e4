#include "cli/cluster_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cluster/selection.h"

static const char **value_of(struct arguments *arguments, const char *flag)
{
    for (size_t i = arguments->flag_count; i-- > 0;) {
        if (text_equal(arguments->flags[i].flag->name, flag))
            return *arguments->flags[i].value ? &arguments->flags[i].value : NULL;
    }
    return NULL;
}

struct cluster_names cluster_names_begin(struct arguments *arguments, bool checks_users,
                                         bool takes_holder)
{
    struct cluster_names names = {.arguments = arguments};
    names.lists[NAMES_OF_ACCOUNTS].in_force = value_of(arguments, "accounts");
    if (checks_users)
        names.lists[NAMES_OF_USERS].in_force = value_of(arguments, "users");
    if (takes_holder && arguments->operand_count > 0)
        names.lists[NAMES_OF_HOLDER].in_force = arguments->operands;
    for (size_t kind = 0; kind < NAME_KIND_COUNT; kind++) {
        if (names.lists[kind].in_force)
            names.lists[kind].typed = *names.lists[kind].in_force;
    }
    return names;
}

static bool has_name(const struct snapshot *snapshot, enum name_kind kind, const char *name)
{
    const struct holder *holder = NULL;
    struct error unused;
    if (kind == NAMES_OF_USERS)
        return selection_check(&(struct selection){.users = name}, snapshot, &unused) == STATUS_OK;
    return snapshot_resolve_holder(snapshot, name, &holder, &unused) == STATUS_OK;
}

static const char *known_names(const struct snapshot *snapshot, enum name_kind kind,
                               const char *list, struct arena *arena)
{
    struct buffer known = {0};
    for (char *rest = arena_copy(arena, list, strlen(list) + 1, 1); rest;) {
        const char *name = strsep(&rest, ",");
        if (has_name(snapshot, kind, name)) {
            buffer_separate(&known, ",");
            buffer_add_text(&known, name);
        }
    }
    const char *text = arena_text(arena, buffer_text(&known));
    buffer_free(&known);
    return text;
}

bool cluster_names_narrow(struct cluster_names *names, const struct snapshot *snapshot,
                          bool *has_any)
{
    bool is_narrowed = false;
    *has_any = true;
    for (enum name_kind kind = 0; kind < NAME_KIND_COUNT; kind++) {
        const char *typed = names->lists[kind].typed;
        if (!typed)
            continue;
        const char *known = known_names(snapshot, kind, typed, &names->arguments->arena);
        *names->lists[kind].in_force = known;
        is_narrowed = is_narrowed || !text_equal(known, typed);
        *has_any = *has_any && *known;
    }
    return is_narrowed;
}

void cluster_names_end_turn(struct cluster_names *names, bool has_succeeded)
{
    for (size_t kind = 0; kind < NAME_KIND_COUNT; kind++) {
        if (!names->lists[kind].typed)
            continue;
        if (has_succeeded)
            buffer_format(&names->lists[kind].found, "%s,", *names->lists[kind].in_force);
        *names->lists[kind].in_force = names->lists[kind].typed;
    }
}

enum status cluster_names_check(const struct cluster_names *names, struct error *error)
{
    enum status status = STATUS_OK;
    for (size_t kind = 0; status == STATUS_OK && kind < NAME_KIND_COUNT; kind++) {
        char *copy = names->lists[kind].typed ? memory_copy_text(names->lists[kind].typed) : NULL;
        for (char *rest = copy; status == STATUS_OK && rest;) {
            const char *name = strsep(&rest, ",");
            if (!text_list_has(buffer_text(&names->lists[kind].found), name))
                status = fail(error, "none of the clusters has %s'%.100s'",
                              kind == NAMES_OF_USERS ? "the user " : "", name);
        }
        free(copy);
    }
    return status;
}

void cluster_names_free(struct cluster_names *names)
{
    for (size_t kind = 0; kind < NAME_KIND_COUNT; kind++)
        buffer_free(&names->lists[kind].found);
}
