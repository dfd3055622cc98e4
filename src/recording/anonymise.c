/*
 * A string's JSON key picks its rule. A key with no rule is treated as prose, so names are also
 * replaced in whatever a new pane adds to its view or its answer.
 */
#include "recording/anonymise.h"

#include <stdlib.h>
#include <string.h>

#include "cluster/json.h"
#include "cluster/setting.h"
#include "recording/aliases.h"

enum treatment {
    TREAT_PROSE,
    TREAT_KEEP,
    TREAT_FIRST_WORD, /* Slurm may go on: "ReqNodeNotAvail, UnavailableNodes:c[1-2]" */
    TREAT_NAME,
    TREAT_NAMES, /* with commas */
    TREAT_HOLDER,
    TREAT_QOS_CHANGE, /* "+a,-b" */
    TREAT_TYPED,
    TREAT_CAPTION,
    TREAT_REASON,
    TREAT_ERROR_TEXT, /* another program's words, which may name any host or file */
    TREAT_DROP,
    TREAT_RATES,
    TREAT_ANSWER_NAME,
    TREAT_ANSWER,
};

struct rule {
    /* The key of the enclosing object or list, or a kind of record; NULL for any. */
    const char *within;
    const char *keys;
    enum treatment treatment;
    enum name_kind kind;
};

static const struct rule rules[] = {
    {"cluster", "name", TREAT_NAME, NAME_CLUSTER},
    {"jobs", "name", TREAT_NAME, NAME_JOB},
    {"jobs", "label", TREAT_KEEP, 0},
    {"jobs", "nodes", TREAT_NAME, NAME_NODE},
    {"jobs", "reason", TREAT_FIRST_WORD, 0},
    {"partitions", "name", TREAT_NAME, NAME_PARTITION},
    {"partitions", "nodes", TREAT_NAME, NAME_NODE},
    {"nodes", "name", TREAT_NAME, NAME_NODE},
    {"grants", "name", TREAT_NAME, NAME_GRANT},
    {"journal", "command", TREAT_DROP, 0},
    {"source", "mode", TREAT_KEEP, 0},
    {"source", "rates", TREAT_RATES, 0},
    {"action", "name,key", TREAT_KEEP, 0},
    {"caption", "text", TREAT_CAPTION, 0},
    {"task", "text", TREAT_CAPTION, 0},
    {"goals", "job,date", TREAT_KEEP, 0},
    {"rules", "job,date", TREAT_KEEP, 0},
    {"answer", "name", TREAT_ANSWER_NAME, 0},
    {"answer", "text", TREAT_ANSWER, 0},
    {"fetched", "message,problem", TREAT_ERROR_TEXT, 0},
    {"journal", "message", TREAT_ERROR_TEXT, 0},
    {"failure", "text", TREAT_ERROR_TEXT, 0},
    {NULL, "account,parent,parent_account,coordinates,allow_accounts,deny_accounts,accounts",
     TREAT_NAMES, NAME_ACCOUNT},
    {NULL, "user,users,sudo_user,actor,frozen_by", TREAT_NAMES, NAME_USER},
    {NULL, "qos,default_qos,allowed_qos,allow_qos,deny_qos", TREAT_NAMES, NAME_QOS},
    {NULL, "partition,partitions", TREAT_NAMES, NAME_PARTITION},
    {NULL, "allow_groups", TREAT_NAMES, NAME_GROUP},
    {NULL, "features", TREAT_NAMES, NAME_FEATURE},
    {NULL, "cluster", TREAT_NAME, NAME_CLUSTER},
    {NULL, "host", TREAT_NAME, NAME_NODE},
    {NULL, "grant,payer", TREAT_NAME, NAME_GRANT},
    {NULL, "code", TREAT_NAME, NAME_CODE},
    {NULL, "address,statement_line", TREAT_DROP, 0},
    {NULL, "qos_change", TREAT_QOS_CHANGE, 0},
    {NULL, "holder,name_to_type,kept_in,stands_for", TREAT_HOLDER, 0},
    {NULL, "filter,typed", TREAT_TYPED, 0},
    {NULL, "reason", TREAT_REASON, 0},
    {NULL, "failure,unknown_reason,books_problem,stale", TREAT_ERROR_TEXT, 0},
    {NULL, "slurm_conf_path", TREAT_DROP, 0},
    {NULL,
     "kind,limits,usage,phase,role,formula,reset_period,release,tres,tres_names,gres,"
     "billing_weights,old_text,new_weights,priority_weight_tres,record,action,outcome,price,"
     "safety,currency,pane,style,units,stage,order,folding,range,provider,scope,parts,"
     "state,every,amount,award,carry,share,awarded,spent,left,excess,lapsed,old_budget,new_budget,"
     "setting,cost,minutes,refunded,finding",
     TREAT_KEEP, 0},
};

static const struct rule prose_rule = {NULL, "", TREAT_PROSE, 0};

enum pass {
    LEARN_NAMES,
    LEARN_TYPED,
    REWRITE,
};

struct anonymiser {
    struct aliases aliases;
    enum pass pass;
    enum kept_notes kept_notes;
    size_t chapters;
};

static const struct rule *rule_for(const char *within, const char *key)
{
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if ((!rule->within || text_equal(rule->within, within)) && text_list_has(rule->keys, key))
            return rule;
    return &prose_rule;
}

static void treat_name(struct anonymiser *anonymiser, const char *name, size_t length,
                       enum name_kind kind, struct buffer *text)
{
    char *whole = memory_require(strndup(name, length));

    if (anonymiser->pass == LEARN_NAMES)
        aliases_learn(&anonymiser->aliases, whole, kind);
    buffer_add_text(text, aliases_of_name(&anonymiser->aliases, whole));
    free(whole);
}

/* The last of `kinds` serves for all further names. */
static void treat_names(struct anonymiser *anonymiser, const char *names, const char *separator,
                        const enum name_kind *kinds, size_t kind_count, struct buffer *text)
{
    for (size_t i = 0; *names != '\0'; i++) {
        const size_t length = strcspn(names, separator);

        treat_name(anonymiser, names, length, kinds[i < kind_count ? i : kind_count - 1], text);
        names += length;
        if (*names != '\0')
            buffer_add_char(text, *names++);
    }
}

static void treat_holder(struct anonymiser *anonymiser, const char *holder, struct buffer *text)
{
    static const enum name_kind parts[] = {NAME_ACCOUNT, NAME_USER, NAME_PARTITION};
    const size_t prefix = strlen("qos:");

    if (text_starts_with(holder, "qos:")) {
        buffer_add(text, holder, prefix);
        treat_name(anonymiser, holder + prefix, strlen(holder + prefix), NAME_QOS, text);
    } else {
        treat_names(anonymiser, holder, "/", parts, COUNT_OF(parts), text);
    }
}

static void treat_qos_change(struct anonymiser *anonymiser, const char *list, struct buffer *text)
{
    while (*list != '\0') {
        const size_t marks = strspn(list, ",+-");
        const size_t length = strcspn(list + marks, ",");

        buffer_add(text, list, marks);
        treat_name(anonymiser, list + marks, length, NAME_QOS, text);
        list += marks + length;
    }
}

static void treat_answer_name(struct anonymiser *anonymiser, const char *name, struct buffer *text)
{
    const char *colon = strchr(name, ':');

    buffer_add(text, name, colon ? (size_t)(colon + 1 - name) : strlen(name));
    if (colon)
        treat_holder(anonymiser, colon + 1, text);
}

/* As config_format_rates writes them, only the headings of sections have names. */
static void treat_rates(struct anonymiser *anonymiser, const char *rates, struct buffer *text)
{
    while (*rates != '\0') {
        const size_t length = strcspn(rates, "\n");
        const size_t start = strcspn(rates, " \n") + 1;

        if (rates[0] == '[' && start < length) {
            buffer_add(text, rates, start);
            treat_name(anonymiser, rates + start, length - start - 1,
                       text_starts_with(rates, "[qos") ? NAME_QOS : NAME_ACCOUNT, text);
            buffer_add_char(text, ']');
        } else {
            buffer_add(text, rates, length);
        }
        buffer_add_char(text, '\n');
        rates += length + (rates[length] != '\0');
    }
}

static void treat_prose(const struct anonymiser *anonymiser, const char *prose, struct buffer *text)
{
    if (anonymiser->pass == REWRITE)
        aliases_add_prose(&anonymiser->aliases, prose, text);
}

static void treat_typed(struct anonymiser *anonymiser, const char *typed, struct buffer *text)
{
    if (anonymiser->pass == LEARN_TYPED)
        aliases_learn_typed(&anonymiser->aliases, typed);
    if (anonymiser->pass == REWRITE)
        aliases_add_typed(&anonymiser->aliases, typed, text);
}

static void treat_value(struct anonymiser *anonymiser, cJSON *value, const char *within,
                        const char *key);

/* An answer is lines of JSON. Any other line cannot be checked for names, and is left out. */
static void treat_answer(struct anonymiser *anonymiser, const char *answer, struct buffer *text)
{
    while (*answer != '\0') {
        cJSON *line = record_parse_json(answer, NULL);

        if (line) {
            treat_value(anonymiser, line, "", "fetched");
            record_add_json(text, line);
            cJSON_Delete(line);
        }
        answer += strcspn(answer, "\n");
        if (*answer != '\0')
            buffer_add_char(text, *answer++);
    }
}

static void treat_string(struct anonymiser *anonymiser, const struct rule *rule, const char *string,
                         struct buffer *text)
{
    switch (rule->treatment) {
    case TREAT_PROSE:
        treat_prose(anonymiser, string, text);
        break;
    case TREAT_KEEP:
        buffer_add_text(text, string);
        break;
    case TREAT_FIRST_WORD:
        buffer_add(text, string, strcspn(string, " ,:("));
        break;
    case TREAT_NAME:
        treat_name(anonymiser, string, strlen(string), rule->kind, text);
        break;
    case TREAT_NAMES:
        treat_names(anonymiser, string, ",", &rule->kind, 1, text);
        break;
    case TREAT_HOLDER:
        treat_holder(anonymiser, string, text);
        break;
    case TREAT_QOS_CHANGE:
        treat_qos_change(anonymiser, string, text);
        break;
    case TREAT_TYPED:
        treat_typed(anonymiser, string, text);
        break;
    case TREAT_CAPTION:
        treat_prose(anonymiser, anonymiser->kept_notes != KEEP_NO_NOTES ? string : "", text);
        break;
    case TREAT_REASON:
        treat_prose(anonymiser, anonymiser->kept_notes == KEEP_CAPTIONS_AND_REASONS ? string : "",
                    text);
        break;
    case TREAT_ERROR_TEXT:
        buffer_add_text(text, "the cause is withheld");
        break;
    case TREAT_DROP:
        break;
    case TREAT_RATES:
        treat_rates(anonymiser, string, text);
        break;
    case TREAT_ANSWER_NAME:
        treat_answer_name(anonymiser, string, text);
        break;
    case TREAT_ANSWER:
        treat_answer(anonymiser, string, text);
        break;
    }
}

static void replace_string(cJSON *string, const char *text)
{
    memory_require(cJSON_SetValuestring(string, text));
}

/* Keys whose meaning another key of their object decides, and the key that each then stands for. */
static const char *meaning_of(const cJSON *object, const char *within, const char *key)
{
    static const struct {
        const char *within;
        const char *keys;
        const char *deciding_key;
        const char *deciding_values; /* NULL for any */
        const char *meaning;
    } meanings[] = {
        {NULL, "typed", "stage", "reason", "reason"},
        {NULL, "lines", "stage", "failure", "failure"},
        {NULL, "code", "effect", NULL, "finding"},
        {"postings", "text", "kind", "open,counter", "parent"},
        {"postings", "text", "kind", "adjustment,freeze", "actor"},
        {"postings", "text", "kind", "kept_in", "kept_in"},
        {"postings", "text", "kind", "terms,former_terms", "address"},
        {"changes", "old,new", "setting", SETTING_QOS "," SETTING_DEFAULT_QOS "," SETTING_NAME,
         "qos_change"},
    };

    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if ((meanings[i].within && !text_equal(meanings[i].within, within)) ||
            !text_list_has(meanings[i].keys, key))
            continue;

        const char *decider = json_text(object, meanings[i].deciding_key);

        if (*decider &&
            (!meanings[i].deciding_values || text_list_has(meanings[i].deciding_values, decider)))
            return meanings[i].meaning;
    }
    return key;
}

/* The items of a list use the list's key. cJSON limits how deep this recurses. */
static void treat_value(struct anonymiser *anonymiser, cJSON *value, const char *within,
                        const char *key)
{
    for (cJSON *item = value->child; item; item = item->next) {
        if (cJSON_IsObject(value))
            treat_value(anonymiser, item, key, meaning_of(value, key, item->string));
        else
            treat_value(anonymiser, item, within, key);
    }
    if (!cJSON_IsString(value) || value->valuestring[0] == '\0')
        return;

    struct buffer text = {0};

    treat_string(anonymiser, rule_for(within, key), value->valuestring, &text);
    if (anonymiser->pass == REWRITE)
        replace_string(value, buffer_text(&text));
    buffer_free(&text);
}

static void rewrite_record(struct anonymiser *anonymiser, const struct record *record, cJSON *body,
                           struct buffer *copy)
{
    /* One by one, the keys would spell out what was typed. */
    if (record->kind == RECORD_ACTION && text_equal(record->name, "type"))
        cJSON_DeleteItemFromObjectCaseSensitive(body, "key");
    if (record->kind == RECORD_CAPTION && anonymiser->kept_notes == KEEP_NO_NOTES) {
        cJSON_DeleteItemFromObjectCaseSensitive(body, "text");
        cJSON_AddStringToObject(body, "text",
                                text_short("Chapter %zu", ++anonymiser->chapters).text);
    }
    record_format(copy, record->time_ms, record->kind, body);
}

static enum status make_pass(struct anonymiser *anonymiser, enum pass pass,
                             const struct recording *recording, struct buffer *copy,
                             struct error *error)
{
    anonymiser->pass = pass;
    for (size_t i = 0; i < recording->record_count; i++) {
        const struct record *record = &recording->records[i];
        cJSON *body = NULL;

        if (pass == LEARN_TYPED && !record->has_view)
            continue;
        if (recording_body(recording, record, &body, error) != STATUS_OK)
            return STATUS_FAILED;
        treat_value(anonymiser, body, "", record_kind_word(record->kind));
        if (pass == REWRITE)
            rewrite_record(anonymiser, record, body, copy);
        cJSON_Delete(body);
    }
    return STATUS_OK;
}

enum status anonymise_recording(const struct recording *recording, enum kept_notes kept_notes,
                                struct buffer *copy, struct error *error)
{
    struct anonymiser anonymiser = {.kept_notes = kept_notes};
    enum status status = make_pass(&anonymiser, LEARN_NAMES, recording, copy, error);

    if (status == STATUS_OK)
        status = make_pass(&anonymiser, LEARN_TYPED, recording, copy, error);
    if (status == STATUS_OK) {
        aliases_assign(&anonymiser.aliases);
        record_format_header(copy, recording->started);
        status = make_pass(&anonymiser, REWRITE, recording, copy, error);
    }
    aliases_free(&anonymiser.aliases);
    return status;
}
