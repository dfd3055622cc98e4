#include "recording/aliases.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

/* A longer name is replaced where it stands alone, but is not looked for in a sentence. */
#define PHRASE_MAX_BYTES 256
/* A shorter typed fragment gives no name away, and is too often an ordinary word. */
#define MIN_FRAGMENT_BYTES 3
#define TYPED_SEPARATORS " ,/:=;"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* Slurm's own words, which are kept in a sentence even if a partition has the same name. */
#define SLURM_WORDS "root,qos,cpu,mem,node,billing,gres"
/* Also Slurm's, but replaced in a sentence if an account or a partition has such a name. */
#define AMBIGUOUS_SLURM_WORDS "energy,gpu"
/* What the questions about a new grant are answered with. */
#define GRANT_WORDS "month,quarter,year,every,per,never,to"

struct alias {
    const char *name;
    enum name_kind kind;
    const char *replacement;
};

static const char *const kind_words[NAME_KIND_COUNT] = {
    [NAME_ACCOUNT] = "account", [NAME_QOS] = "qos",     [NAME_USER] = "user",
    [NAME_PARTITION] = "part",  [NAME_JOB] = "job",     [NAME_CLUSTER] = "cluster",
    [NAME_NODE] = "host",       [NAME_GROUP] = "group", [NAME_FEATURE] = "feature",
    [NAME_TEXT] = "text",       [NAME_GRANT] = "award", [NAME_CODE] = "code",
};

static const char *lowered(struct aliases *aliases, const char *text)
{
    return text_lower(arena_copy(&aliases->arena, text, strlen(text) + 1, 1));
}

static int32_t add_alias(struct aliases *aliases, const char *name, enum name_kind kind)
{
    *APPEND(aliases->items, aliases->count) =
        (struct alias){arena_text(&aliases->arena, name), kind, ""};
    return (int32_t)aliases->count - 1;
}

void aliases_learn(struct aliases *aliases, const char *name, enum name_kind kind)
{
    const int32_t known = name_index_get(&aliases->by_name, name);

    if (name[0] == '\0' || text_equal(name, "root") ||
        (known != NO_INDEX && text_equal(aliases->items[known].name, name)))
        return;

    const char *lower = lowered(aliases, name);
    const int32_t alike = name_index_get(&aliases->by_name, lower);
    /* A grant is the same in any letter case. */
    const bool is_same =
        kind == NAME_GRANT && alike != NO_INDEX && aliases->items[alike].kind == kind;
    const int32_t position = is_same ? alike : add_alias(aliases, name, kind);

    name_index_put(&aliases->by_name, arena_text(&aliases->arena, name), position);
    if (alike == NO_INDEX)
        name_index_put(&aliases->by_name, lower, position);
}

/* 250, 1,000.50, 2.5k, 500h, 30000min, 10%, 8G, or the start of one of them. */
static bool is_amount(const char *word)
{
    const char *unit = word + strspn(word, DIGITS ".$%+-");

    return unit[0] == '\0' || (unit > word && text_list_has("k,h,m,mi,min,g,t", unit));
}

/* An option of sbatch, in a sample job: -n, -n4, --mem. `word` is in lower case. */
static bool is_option(const char *word)
{
    if (text_starts_with(word, "--"))
        return word[strspn(word, LETTERS "-")] == '\0';
    return word[0] == '-' && islower((unsigned char)word[1]) &&
           word[2 + strspn(word + 2, DIGITS)] == '\0';
}

static bool could_be_part_of(const char *fragment, const struct alias *alias)
{
    if (!is_amount(fragment))
        return strcasestr(alias->name, fragment) != NULL;
    /* Some sites number their accounts. */
    return alias->kind <= NAME_GRANT && strlen(fragment) >= MIN_FRAGMENT_BYTES &&
           text_starts_with(alias->name, fragment);
}

static void learn_fragment(struct aliases *aliases, const char *fragment)
{
    int32_t best = NO_INDEX;

    if (name_index_get(&aliases->by_typed, fragment) != NO_INDEX ||
        name_index_get(&aliases->by_name, fragment) != NO_INDEX ||
        text_list_has(SLURM_WORDS "," AMBIGUOUS_SLURM_WORDS "," GRANT_WORDS, fragment) ||
        is_option(fragment))
        return;
    for (int32_t i = 0; (size_t)i < aliases->count; i++)
        if ((best == NO_INDEX || aliases->items[i].kind < aliases->items[best].kind) &&
            could_be_part_of(fragment, &aliases->items[i]))
            best = i;
    if (best == NO_INDEX && is_amount(fragment))
        return;
    name_index_put(&aliases->by_typed, arena_text(&aliases->arena, fragment),
                   best != NO_INDEX ? best : add_alias(aliases, fragment, NAME_TEXT));
}

void aliases_learn_typed(struct aliases *aliases, const char *typed)
{
    char *words = text_lower(memory_copy_text(typed));
    char *rest = NULL;

    for (const char *word = strtok_r(words, TYPED_SEPARATORS, &rest); word;
         word = strtok_r(NULL, TYPED_SEPARATORS, &rest))
        learn_fragment(aliases, word);
    free(words);
}

void aliases_assign(struct aliases *aliases)
{
    size_t numbers[NAME_KIND_COUNT] = {0};

    for (size_t i = 0; i < aliases->count; i++) {
        struct alias *alias = &aliases->items[i];

        do
            alias->replacement = arena_format(&aliases->arena, "%s%zu", kind_words[alias->kind],
                                              ++numbers[alias->kind]);
        while (name_index_get(&aliases->by_name, alias->replacement) != NO_INDEX);
    }
}

void aliases_free(struct aliases *aliases)
{
    free(aliases->items);
    name_index_free(&aliases->by_name);
    name_index_free(&aliases->by_typed);
    arena_free(&aliases->arena);
}

const char *aliases_of_name(const struct aliases *aliases, const char *name)
{
    const int32_t position = name_index_get(&aliases->by_name, name);

    return position != NO_INDEX ? aliases->items[position].replacement : name;
}

/* The alias of a name or a typed fragment, in any letter case. It lowers `word`. */
static const struct alias *find(const struct aliases *aliases, char *word,
                                size_t min_fragment_bytes)
{
    int32_t position = name_index_get(&aliases->by_name, word);

    if (position == NO_INDEX)
        position = name_index_get(&aliases->by_name, text_lower(word));
    if (position == NO_INDEX && strlen(word) >= min_fragment_bytes)
        position = name_index_get(&aliases->by_typed, word);
    return position != NO_INDEX ? &aliases->items[position] : NULL;
}

static bool is_word_byte(char byte)
{
    return (unsigned char)byte >= 0x80 || isalnum((unsigned char)byte);
}

static bool is_word_boundary(const char *text, size_t at)
{
    return at == 0 || !is_word_byte(text[at - 1]) || !is_word_byte(text[at]);
}

/* The longest name with which `prose` starts, and its length. */
static const struct alias *find_phrase(const struct aliases *aliases, const char *prose,
                                       size_t *length)
{
    for (*length = strnlen(prose, PHRASE_MAX_BYTES); *length > 0; (*length)--) {
        char phrase[PHRASE_MAX_BYTES + 1];

        if (!is_word_boundary(prose, *length))
            continue;
        memcpy(phrase, prose, *length);
        phrase[*length] = '\0';

        const struct alias *alias = find(aliases, phrase, MIN_FRAGMENT_BYTES);

        if (alias && !text_list_has(SLURM_WORDS, phrase) &&
            (alias->kind <= NAME_GRANT || !is_amount(phrase)))
            return alias;
    }
    return NULL;
}

/* gres/gpu, --gres gpu:1, or GPU as the word for one. */
static bool is_generic_gpu(const char *prose, size_t at, size_t length)
{
    const size_t lead = strlen("gres/");

    if (length != strlen("gpu") || strncasecmp(prose + at, "gpu", length) != 0)
        return false;
    return prose[at] == 'G' ||
           (at >= lead && strncasecmp(prose + at - lead, "gres", lead - 1) == 0);
}

/* Gaps between columns make up for aliases of another length, so that a plan stays aligned. */
static void replace_names(const struct aliases *aliases, const char *prose, struct buffer *text)
{
    for (size_t at = 0; prose[at] != '\0';) {
        const size_t gap = strspn(prose + at, " ");
        size_t length = 1;
        const struct alias *alias = gap == 0 && is_word_boundary(prose, at)
                                        ? find_phrase(aliases, prose + at, &length)
                                        : NULL;

        if (alias && !is_generic_gpu(prose, at, length)) {
            buffer_add_text(text, alias->replacement);
            at += length;
        } else if (gap >= 2) {
            at += gap;
            buffer_format(text, "%*s", at > text->length + 2 ? (int)(at - text->length) : 2, "");
        } else {
            buffer_add_char(text, prose[at++]);
        }
    }
}

/* /var/lib/x, ~/x, db.example.org, ana@login, 10.0.0.1, db1:6819, http://x */
static bool is_address(const char *word, size_t length)
{
    size_t dots = 0;

    for (size_t i = 0; i + 1 < length; i++) {
        const bool is_inside = i > 0 && is_word_byte(word[i - 1]);
        const bool has_more = is_word_byte(word[i + 1]);

        dots += word[i] == '.' && is_inside && has_more;
        if ((word[i] == '/' && !is_inside && has_more) || (word[i] == '@' && is_inside) ||
            (word[i] == '.' && is_inside && isalpha((unsigned char)word[i + 1])) ||
            (word[i] == ':' && is_inside && strspn(word + i + 1, DIGITS) >= 4))
            return true;
    }
    return dots >= 3;
}

void aliases_add_prose(const struct aliases *aliases, const char *prose, struct buffer *text)
{
    struct buffer named = {0};

    if (name_index_get(&aliases->by_name, prose) != NO_INDEX && !is_amount(prose)) {
        buffer_add_text(text, aliases_of_name(aliases, prose));
        return;
    }
    replace_names(aliases, prose, &named);
    for (const char *word = buffer_text(&named); *word != '\0';) {
        const size_t length = strcspn(word, " \n");
        const size_t gap = strspn(word + length, " \n");

        if (is_address(word, length))
            buffer_add_text(text, "(withheld)");
        else
            buffer_add(text, word, length);
        buffer_add(text, word + length, gap);
        word += length + gap;
    }
    buffer_free(&named);
}

void aliases_add_typed(const struct aliases *aliases, const char *typed, struct buffer *text)
{
    while (*typed != '\0') {
        const size_t length = strcspn(typed, TYPED_SEPARATORS);
        const size_t gap = strspn(typed + length, TYPED_SEPARATORS);
        char *word = memory_require(strndup(typed, length));
        const struct alias *alias = find(aliases, word, 1);

        if (alias && (alias->kind <= NAME_GRANT || !is_amount(word)))
            buffer_add_text(text, alias->replacement);
        else if (text_starts_with(word, "--"))
            replace_names(aliases, word, text);
        else
            buffer_add(text, typed, length);
        buffer_add(text, typed + length, gap);
        typed += length + gap;
        free(word);
    }
}
