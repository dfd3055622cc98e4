/* Reads the text of a configuration file. */
#include "config/config.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

#include "config/clusters.h"
#include "config/settings.h"

static const char plain_sections[] = "money,journal,slurm,rest,notify,display,keys";

/*
 * inih splits keys from values. Lines are handed to it from here, because by itself it would cut
 * long lines and section names short, and join an indented line to the one before.
 */
struct parser {
    struct config *config;
    enum config_scope scope;
    const char *path;
    const char *rest;
    const char *whole_line;   /* in the text, with any comment; it ends at a line break */
    bool reads_only_currency; /* a first pass, as prices above that key may have its symbol */
    int line;
    const char *section;              /* its first word; NULL before the first heading */
    struct rate_section *rate;        /* if the section is one */
    struct cluster_sections *cluster; /* if the section names one */
    struct name_index lines_by_key;
    enum status status;
    struct error *error;
};

/* Where the section's keys go. */
static struct config *target_of(const struct parser *parser)
{
    return parser->cluster ? parser->cluster->own : parser->config;
}

static enum status enter_cluster(struct parser *parser, const char *name)
{
    struct config *config = parser->config;
    if (strpbrk(name, "/,\" \t") || text_equal(name, "all"))
        return fail(parser->error, "'%s' is not the name of one cluster", name);
    if (!config_find_cluster(config, name))
        *APPEND(config->clusters, config->cluster_count) = (struct cluster_sections){
            .name = arena_text(&config->arena, name), .line = parser->line, .own = config_new()};
    parser->cluster = config->clusters + (config_find_cluster(config, name) - config->clusters);
    if (!text_equal(parser->section, "rest"))
        parser->cluster->has_rates = true;
    return STATUS_OK;
}

/* Cuts "on CLUSTER" from the end of a holder's name, and gives CLUSTER; "" if there is none. */
static const char *cut_cluster(char *name)
{
    char *on = strstr(name, " on ");
    if (!on)
        return "";
    *on = '\0';
    (void)text_trim(name);
    return text_trim(on + strlen(" on "));
}

static enum status enter_section(struct parser *parser, char *heading)
{
    struct arena *arena = &parser->config->arena;
    char *end = strchr(heading, ']');
    if (!end || !strchr("#;", *text_trim(end + 1)))
        return fail(parser->error, "a heading stands alone on its line, as in [money]");
    *end = '\0';
    char *kind = text_lower(text_trim(heading + 1));
    char *name = kind + strcspn(kind, " \t:");
    if (*name)
        *name++ = '\0';
    name = text_trim(name);

    parser->section = arena_text(arena, kind);
    parser->rate = NULL;
    parser->cluster = NULL;
    const bool is_of_holder = text_list_has("account,qos", kind);
    if (!is_of_holder && !text_list_has(*name ? "money,rest" : plain_sections, kind))
        return fail(parser->error,
                    "unknown section [%s%s%s]: there are [money], [account NAME], [qos NAME], "
                    "[journal], [slurm], [rest], [notify], [display] and [keys]",
                    kind, *name ? " " : "", name);
    const char *cluster = is_of_holder ? cut_cluster(name) : name;
    if (is_of_holder && (!*name || strpbrk(name, "/,\"")))
        return fail(parser->error, "this heading takes one plain name, as in [%s chem]", kind);
    if (*cluster && enter_cluster(parser, cluster) != STATUS_OK)
        return STATUS_FAILED;
    if (is_of_holder)
        parser->rate = config_section_of(
            target_of(parser),
            arena_format(arena, "%s%s", text_equal(kind, "qos") ? "qos:" : "", name), parser->line);
    else if (text_equal(kind, "money"))
        parser->rate = &target_of(parser)->money;
    return STATUS_OK;
}

static char *next_line(char *line, int size, void *context)
{
    struct parser *parser = context;
    if (parser->status != STATUS_OK || !*parser->rest)
        return NULL;
    parser->line++;
    const char *start = parser->rest + strspn(parser->rest, " \t");
    const char *end = start + strcspn(start, "\r\n");
    parser->whole_line = start;
    parser->rest = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');

    const int longest = size - (int)sizeof "\r\n";
    const ptrdiff_t length = *start == '#' || *start == ';' ? 0 : end - start;
    if (length > longest) {
        parser->status = fail(parser->error, "the line is longer than %d bytes", longest);
        return NULL;
    }
    snprintf(line, (size_t)size, "%.*s", (int)length, start);
    if (*line == '[') {
        parser->status = enter_section(parser, line);
        *line = '\0';
    }
    return line;
}

static bool applies_here(const struct parser *parser, const struct setting *setting)
{
    return setting->section ? text_equal(setting->section, parser->section) : parser->rate != NULL;
}

static enum status refuse_key(const struct parser *parser, const char *key)
{
    struct buffer known = {0};
    for (size_t i = 0; i < setting_count; i++) {
        if (applies_here(parser, &all_settings[i])) {
            buffer_separate(&known, ", ");
            buffer_add_text(&known, all_settings[i].key);
        }
    }
    error_format(parser->error, "unknown key '%s' in [%s], which takes %s", key, parser->section,
                 buffer_text(&known));
    buffer_free(&known);
    return STATUS_FAILED;
}

/* Without a comment after it or quotes around it. A command keeps both, for its shell. */
static const char *bare_value(const struct setting *setting, char *value)
{
    const size_t length = strlen(value);
    const char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    if (setting->type == SETTING_COMMAND && !(closing && closing == value + length - 1))
        return value;
    if (closing && strchr("#", closing[1 + strspn(closing + 1, " \t")])) {
        value[closing - value] = '\0';
        return value + 1;
    }
    for (size_t i = 1; i < length; i++)
        if (value[i] == '#' && strchr(" \t", value[i - 1]))
            value[i] = '\0';
    return text_trim(value);
}

/* inih takes " ;" for the start of a comment, but in a command it is the shell's. */
static char *copy_value(const struct parser *parser, const struct setting *setting,
                        const char *value)
{
    const char *whole = parser->whole_line + strcspn(parser->whole_line, "=:") + 1;
    const bool is_quoted = *value == '"' || *value == '\'';
    if (setting->type != SETTING_COMMAND ||
        (is_quoted && strchr(value + 1, *value) == value + strlen(value) - 1))
        return memory_copy_text(value);
    return memory_format("%.*s", (int)strcspn(whole, "\r\n"), whole);
}

/* The DAY of "price from DAY"; NULL for another key. */
static const char *dated_price_day(const char *key)
{
    int length = 0;
    char words[2][sizeof "price"];
    return sscanf(key, "%5s %5s %n", words[0], words[1], &length) == 2 &&
                   text_equal_caseless(words[0], "price") && text_equal_caseless(words[1], "from")
               ? key + length
               : NULL;
}

static enum status apply(struct parser *parser, const struct setting *setting, const char *key,
                         const char *value)
{
    if (setting->is_site_only && parser->scope == CONFIG_OF_USER)
        return fail(parser->error,
                    "'%s' belongs in the site's file, so that it is the same for everyone",
                    setting->key);
    if (parser->cluster && (setting->type == SETTING_CURRENCY || setting->type == SETTING_ZONE))
        return fail(parser->error, "'%s' belongs in [money], since all clusters have one journal",
                    setting->key);
    char *copy = copy_value(parser, setting, value);
    void *target = setting->section ? (void *)target_of(parser) : parser->rate;
    const char *bare = bare_value(setting, text_trim(copy));
    const char *day = dated_price_day(key);
    const enum status status =
        day ? setting_add_dated_price(day, bare, parser->config, parser->rate, parser->error)
            : setting_apply(setting, bare, parser->config, target, parser->error);
    free(copy);
    if (status != STATUS_OK)
        return fail_within(parser->error, "%s", day ? key : setting->key);
    const struct period period = parser->rate ? parser->rate->period : (struct period){0};
    if (period.ends && period.ends <= period.starts)
        return fail(parser->error, "the period ends before it starts");
    return STATUS_OK;
}

static enum status take_pair(struct parser *parser, const char *key, const char *value)
{
    struct config *config = parser->config;
    if (!parser->section)
        return fail(parser->error, "'%s' stands before any heading, such as [money]", key);
    char *identity =
        memory_format("%s %s/%s %s", parser->section, parser->rate ? parser->rate->holder : "",
                      parser->cluster ? parser->cluster->name : "", key);
    const char *kept = arena_text(&config->arena, text_lower(identity));
    free(identity);
    const int32_t earlier = name_index_get(&parser->lines_by_key, kept);
    if (earlier != NO_INDEX)
        return fail(parser->error, "'%s' was already set on line %d", key, earlier);
    name_index_put(&parser->lines_by_key, kept, parser->line);

    if (text_equal(parser->section, "keys")) {
        *APPEND(config->bindings, config->binding_count) =
            (struct key_binding){arena_text(&config->arena, key), arena_text(&config->arena, value),
                                 parser->path, parser->line};
        return STATUS_OK;
    }
    const char *name = dated_price_day(key) ? "price" : key;
    for (size_t i = 0; i < setting_count; i++)
        if (applies_here(parser, &all_settings[i]) &&
            text_equal_caseless(all_settings[i].key, name))
            return apply(parser, &all_settings[i], key, value);
    return refuse_key(parser, key);
}

static int on_pair(void *context, const char *section, const char *key, const char *value)
{
    (void)section;
    struct parser *parser = context;
    if (parser->reads_only_currency && !text_equal_caseless(key, "currency"))
        return true;
    parser->status = take_pair(parser, key, value ? value : "");
    return parser->status == STATUS_OK;
}

enum status config_parse_as(struct config *config, enum config_scope scope, const char *text,
                            const char *path, struct error *error)
{
    struct parser parser = {.config = config,
                            .scope = scope,
                            .path = arena_text(&config->arena, path),
                            .rest = text,
                            .error = error};
    /* The first pass's errors are ignored, as the second finds them again. */
    struct parser first = parser;
    first.reads_only_currency = true;
    (void)ini_parse_stream(next_line, &first, on_pair, &first);
    name_index_free(&first.lines_by_key);

    const int first_bad_line = ini_parse_stream(next_line, &parser, on_pair, &parser);
    name_index_free(&parser.lines_by_key);
    if (first_bad_line && (parser.status == STATUS_OK || first_bad_line < parser.line))
        return fail(error, "%s, line %d: this is not 'key = value', a [heading] or a # comment",
                    path, first_bad_line);
    return parser.status == STATUS_OK ? STATUS_OK
                                      : fail_within(error, "%s, line %d", path, parser.line);
}
