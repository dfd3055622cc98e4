#include "source/hidden.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

const char hidden_from_stranger[] =
    "Slurm keeps usage private (PrivateData) and has no association for you; an administrator can "
    "add you with `sacctmgr add user`";

void hidden_add_account(struct snapshot *snapshot, const char *account, const char *parent)
{
    const struct holder *present = snapshot_find_holder(snapshot, account);
    if (present && present->usage != KNOWLEDGE_HIDDEN)
        return;
    struct holder *holder = snapshot_add_holder(snapshot, HOLDER_ACCOUNT);
    holder->key.account = arena_text(&snapshot->arena, account);
    holder->parent_account = arena_text(&snapshot->arena, parent);
    holder->limits = holder->usage = KNOWLEDGE_HIDDEN;
}

void hidden_add_lineage(struct snapshot *snapshot, const char *lineage)
{
    char *copy = memory_copy_text(lineage);
    const char *parent = "root";
    char *rest = NULL;
    for (char *name = strtok_r(copy, "/", &rest); name && !text_starts_with(name, "0-");
         name = strtok_r(NULL, "/", &rest)) {
        hidden_add_account(snapshot, name, parent);
        parent = name;
    }
    free(copy);
}
