#include "change/slurm_command.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cluster/setting.h"

/*
 * sacctmgr has no escapes. It splits a name at commas, expands brackets as in a list of hosts,
 * drops or replaces quotes, takes a leading = for a part of the operator and, from 25.05, trims
 * white space. slurmdbd then puts the name into SQL, where a backslash is an escape.
 */
static bool sacctmgr_reads_whole(const char *name)
{
    if (!*name)
        return true;
    return *name != '=' && !isspace((unsigned char)*name) &&
           !isspace((unsigned char)name[strlen(name) - 1]) && !strpbrk(name, ",[]\"'\\");
}

static bool sacctmgr_can_name(const struct holder_key *key, const char *cluster, const char *tres)
{
    const char *const names[] = {key->account, key->user, key->partition, key->qos, cluster, tres};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!sacctmgr_reads_whole(names[i]))
            return false;
    }
    return true;
}

static void add_word(struct buffer *text, const char *start, const char *value)
{
    buffer_format(text, " %s", start);
    text_add_shell_word(text, value);
}

/* sacctmgr refuses a list that lacks the row's default, so the first QOS that pays becomes that. */
static void add_default_qos(const char *list, const struct snapshot *snapshot, struct buffer *text)
{
    char *names = memory_copy_text(list);
    for (char *rest = names; rest;) {
        const struct holder *qos = snapshot_find_qos(snapshot, strsep(&rest, ","));
        if (qos && !holder_is_free_qos(qos)) {
            add_word(text, "DefaultQOS=", qos->key.qos);
            break;
        }
    }
    free(names);
}

static void add_setting(const struct change *change, const struct snapshot *snapshot,
                        struct buffer *text)
{
    if (text_equal(change->setting, SETTING_NO_DECAY) ||
        text_equal(change->setting, SETTING_OVER_PARTITION))
        add_word(text, "set Flags+=", change->setting);
    else
        add_word(text, text_short("set %s=", change->setting).text,
                 *change->new_text ? change->new_text : "-1");
    if (text_equal(change->setting, SETTING_QOS))
        add_default_qos(change->new_text, snapshot, text);
}

static void add_sacctmgr(const struct change *change, const struct holder_key *key,
                         const struct snapshot *snapshot, struct buffer *text)
{
    /* A bare name such as set or where would be read as a keyword, leaving no condition. */
    buffer_add_text(text, "sacctmgr modify");
    if (key->kind == HOLDER_QOS)
        add_word(text, "qos name=", key->qos);
    else if (key->kind == HOLDER_USER)
        add_word(text, "user name=", key->user);
    else
        add_word(text, "account name=", key->account);

    if (change->kind == WRITE_USAGE_RESET) {
        buffer_add_text(text, " set RawUsage=0");
    } else if (change->kind == WRITE_SETTING) {
        add_setting(change, snapshot, text);
    } else {
        add_word(text, "set GrpTRESMins=", change->rate.tres);
        if (change->new_minutes == UNLIMITED)
            buffer_add_text(text, "=-1");
        else
            buffer_format(text, "=%" PRIu64, change->new_minutes);
    }

    /* Without these, sacctmgr changes every cluster's row, and every partition's. A QOS has
     * one row for all, but its usage would be reset on the local cluster. */
    if (key->kind != HOLDER_QOS || change->kind == WRITE_USAGE_RESET)
        add_word(text, "where cluster=", snapshot->cluster.name);
    if (key->kind == HOLDER_USER) {
        add_word(text, "account=", key->account);
        add_word(text, "partition=", *key->partition ? key->partition : "\"\"");
    }
}

static void add_scontrol(const struct snapshot *snapshot, struct buffer *text)
{
    struct arena arena = {0};
    buffer_add_text(text, snapshot_aim_command(snapshot, "scontrol update", &arena));
    arena_free(&arena);
}

char *slurm_command_for_change(const struct change *change, const struct snapshot *snapshot)
{
    struct buffer command = {0};
    if (change->kind == WRITE_WEIGHTS) {
        add_scontrol(snapshot, &command);
        add_word(&command, "PartitionName=", change->holder);
        add_word(&command, "TRESBillingWeights=", change->new_text);
    } else if (change->job_id) {
        add_scontrol(snapshot, &command);
        buffer_format(&command, " JobId=%" PRIu32, change->job_id);
        add_word(&command, "QOS=", change->new_text);
    } else {
        const struct holder_key *key = &snapshot_find_holder(snapshot, change->holder)->key;
        if (!sacctmgr_can_name(key, snapshot->cluster.name, change->rate.tres))
            return NULL;
        if (change->kind == WRITE_SETTING && text_equal(change->setting, SETTING_NAME))
            return slurm_command_to_add(key, snapshot->cluster.name);
        add_sacctmgr(change, key, snapshot, &command);
    }
    if (text_is_utf8(buffer_text(&command)))
        return buffer_take(&command);
    buffer_free(&command);
    return NULL;
}

char *slurm_command_to_add(const struct holder_key *key, const char *cluster)
{
    if (!sacctmgr_can_name(key, cluster, ""))
        return NULL;
    /* Without -i, its question would swallow the next line of a pasted list. */
    struct buffer command = {0};
    buffer_add_text(&command, "sacctmgr -i add");
    if (key->kind == HOLDER_QOS) {
        add_word(&command, "qos name=", key->qos);
    } else {
        if (key->kind == HOLDER_USER)
            add_word(&command, "user name=", key->user);
        add_word(&command, key->kind == HOLDER_USER ? "account=" : "account name=", key->account);
        if (*key->partition)
            add_word(&command, "partition=", key->partition);
        add_word(&command, "cluster=", cluster);
    }
    struct buffer printed = {0};
    text_add_safe(&printed, buffer_text(&command));
    char *whole =
        text_equal(buffer_text(&printed), buffer_text(&command)) ? buffer_take(&command) : NULL;
    buffer_free(&printed);
    buffer_free(&command);
    return whole;
}
