#include "change/import/budget_header.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

enum {
    MAX_TITLES_IN_MESSAGE = 8
};

static const char *const column_names[COLUMN_ROLE_COUNT] = {
    [HOLDER_COLUMN] = "holder",
    [ACCOUNT_COLUMN] = "account",
    [ACCOUNT_NAME_COLUMN] = "accountname",
    [USER_COLUMN] = "user,username,login",
    [PARTITION_COLUMN] = "partition",
    [QOS_COLUMN] = "qos",
    [CLUSTER_COLUMN] = "cluster",
    [TRES_COLUMN] = "tres",
    [CURRENCY_COLUMN] = "currency",
    [BUDGET_COLUMN] = "budget",
    [HOURS_COLUMN] = "hours",
    [MINUTES_COLUMN] = "limitminutes",
    [GRANT_COLUMN] = "name,grant,grantname,allowance",
    [STARTS_COLUMN] = "starts,start,startdate,from,validfrom,begin,begins",
    [ENDS_COLUMN] = "ends,end,enddate,to,until,validto,validuntil,expires,expiry,expirydate",
    [EVERY_COLUMN] = "every,renews,renewal,frequency",
    [CARRY_COLUMN] = "carry,carry%,carryover",
    [CODE_COLUMN] = "code,costcentre,costcenter,costcode,order,ordernumber",
    [EMAIL_COLUMN] = "email,emails,mail,emailaddress,piemail",
    [NOTE_COLUMN] = "note,notes,comment,comments,reason,remarks,description",
};

/* What a title, or a word of one, says of amounts. */
struct amount_meaning {
    enum column_role unit; /* COLUMN_ROLE_COUNT if it does not say */
    const char *tres;      /* likewise NULL */
};

/* A word must come before any shorter one that it starts with. */
static const struct amount_word {
    const char *letters;
    struct amount_meaning meaning;
} amount_words[] = {
    {"allocation", {COLUMN_ROLE_COUNT, NULL}},
    {"allocated", {COLUMN_ROLE_COUNT, NULL}},
    {"awarded", {COLUMN_ROLE_COUNT, NULL}},
    {"award", {COLUMN_ROLE_COUNT, NULL}},
    {"granted", {COLUMN_ROLE_COUNT, NULL}},
    {"grant", {COLUMN_ROLE_COUNT, NULL}},
    {"amount", {COLUMN_ROLE_COUNT, NULL}},
    {"budget", {COLUMN_ROLE_COUNT, NULL}},
    {"limit", {COLUMN_ROLE_COUNT, NULL}},
    {"quota", {COLUMN_ROLE_COUNT, NULL}},
    {"in", {COLUMN_ROLE_COUNT, NULL}},
    {"cpu", {COLUMN_ROLE_COUNT, "cpu"}},
    {"core", {COLUMN_ROLE_COUNT, "cpu"}},
    {"gpu", {COLUMN_ROLE_COUNT, "gres/gpu"}},
    {"node", {COLUMN_ROLE_COUNT, "node"}},
    {"billing", {COLUMN_ROLE_COUNT, "billing"}},
    {"hours", {HOURS_COLUMN, NULL}},
    {"hour", {HOURS_COLUMN, NULL}},
    {"hrs", {HOURS_COLUMN, NULL}},
    {"hr", {HOURS_COLUMN, NULL}},
    {"h", {HOURS_COLUMN, NULL}},
    {"minutes", {MINUTES_COLUMN, NULL}},
    {"mins", {MINUTES_COLUMN, NULL}},
};

/* Up to the first of `ends`, in lower case, without spaces and punctuation. "" if it is long. */
static struct short_text letters_of(const char *title, const char *ends)
{
    struct short_text letters = {""};
    for (size_t length = 0; *title && !strchr(ends, *title); title++) {
        if (length + 1 == sizeof letters.text)
            return (struct short_text){""};
        if (!strchr(" _-:()[]", *title))
            letters.text[length++] = (char)tolower((unsigned char)*title);
    }
    return letters;
}

/*
 * "CPU Hours" or "Allocation (USD)". Any other word, as in "Hours (used)", may make it something
 * else than a limit, and "SUs" or a bare "Allocation" are in a unit of the site's own.
 */
static struct amount_meaning meaning_of(const char *title, const struct currency *currency)
{
    static const struct amount_meaning none = {COLUMN_ROLE_COUNT, NULL};
    const struct short_text letters = letters_of(title, "");
    struct amount_meaning sum = none;
    for (const char *rest = letters.text; *rest;) {
        if (rest != letters.text && sum.unit == COLUMN_ROLE_COUNT && !sum.tres &&
            currency_is_called(currency, rest))
            return (struct amount_meaning){BUDGET_COLUMN, NULL};
        size_t found = 0;
        while (found < COUNT_OF(amount_words) &&
               !text_starts_with(rest, amount_words[found].letters))
            found++;
        if (found == COUNT_OF(amount_words))
            return none;
        const struct amount_meaning *word = &amount_words[found].meaning;
        if ((word->unit != COLUMN_ROLE_COUNT && sum.unit != COLUMN_ROLE_COUNT) ||
            (word->tres && sum.tres && !text_equal(word->tres, sum.tres)))
            return none;
        sum.unit = word->unit != COLUMN_ROLE_COUNT ? word->unit : sum.unit;
        sum.tres = word->tres ? word->tres : sum.tres;
        rest += strlen(amount_words[found].letters);
    }
    return sum;
}

/* "Limit_Minutes" and "Budget (USD)" are known by their letters before any bracket. */
static enum column_role role_of(struct title_row row, size_t column,
                                const struct currency *currency)
{
    const char *title = row.titles[column];
    const struct short_text letters = letters_of(title, "([");
    size_t found = 0;
    while (found < COLUMN_ROLE_COUNT && !text_list_has(column_names[found], letters.text))
        found++;
    enum column_role role = (enum column_role)found;
    if (row.is_of_grants && text_list_has("amount,award,awarded", letters.text))
        role = BUDGET_COLUMN;
    /* "Grant (USD)" is an amount. */
    if (role >= GRANT_COLUMN && role < NOTE_COLUMN &&
        (!row.is_of_grants || meaning_of(title, currency).unit != COLUMN_ROLE_COUNT))
        role = COLUMN_ROLE_COUNT;
    if (!strpbrk(title, "(["))
        return role;
    const enum column_role unit = role == BUDGET_COLUMN ? meaning_of(title, currency).unit : role;
    return unit == HOURS_COLUMN || unit == MINUTES_COLUMN ? COLUMN_ROLE_COUNT : role;
}

static size_t next_amount_by_title(struct title_row row, size_t first,
                                   const struct currency *currency)
{
    for (size_t i = first; i < row.count; i++)
        if (meaning_of(row.titles[i], currency).unit != COLUMN_ROLE_COUNT)
            return i;
    return NO_COLUMN;
}

/* "budget", "hours" and "limit_minutes" win: beside them, "CPU Hours" may well be usage. */
static void find_amounts(struct budget_header *header, struct title_row row,
                         const struct currency *currency)
{
    for (size_t role = BUDGET_COLUMN; role <= MINUTES_COLUMN; role++) {
        header->amount_column = header->columns[role];
        if (header->amount_column != NO_COLUMN)
            return;
    }
    header->amount_column = next_amount_by_title(row, 0, currency);
    if (header->amount_column == NO_COLUMN)
        return;
    const struct amount_meaning meaning = meaning_of(row.titles[header->amount_column], currency);
    header->columns[meaning.unit] = header->amount_column;
    header->counted_tres = meaning.tres ? meaning.tres : "";
}

struct budget_header budget_header_of(struct title_row row, const struct currency *currency)
{
    struct budget_header header = {.name_role = HOLDER_COLUMN, .counted_tres = ""};
    for (size_t role = 0; role < COLUMN_ROLE_COUNT; role++)
        header.columns[role] = NO_COLUMN;
    for (size_t i = 0; i < row.count; i++) {
        const enum column_role role = role_of(row, i, currency);
        if (role < NOTE_COLUMN && header.columns[role] == NO_COLUMN)
            header.columns[role] = i;
    }
    /* Beside "Account", "Account name" is a description. */
    if (header.columns[HOLDER_COLUMN] == NO_COLUMN)
        header.name_role =
            header.columns[ACCOUNT_COLUMN] != NO_COLUMN ? ACCOUNT_COLUMN : ACCOUNT_NAME_COLUMN;
    find_amounts(&header, row, currency);
    if (header.amount_column != NO_COLUMN && header.amount_column + 1 < row.count &&
        role_of(row, header.amount_column + 1, currency) == NOTE_COLUMN)
        header.columns[NOTE_COLUMN] = header.amount_column + 1;
    return header;
}

size_t budget_header_required_found(const struct budget_header *header)
{
    return (size_t)(header->columns[header->name_role] != NO_COLUMN) +
           (size_t)(header->amount_column != NO_COLUMN);
}

static bool is_read(const struct budget_header *header, size_t column)
{
    for (size_t role = 0; role < NOTE_COLUMN; role++)
        if (header->columns[role] == column)
            return role > ACCOUNT_NAME_COLUMN || role == header->name_role;
    return false;
}

static void list_ignored(const struct budget_header *header, struct title_row row, size_t most,
                         struct buffer *list)
{
    size_t listed = 0;
    for (size_t i = 0; i < row.count && listed <= most; i++) {
        if (!*row.titles[i] || is_read(header, i))
            continue;
        buffer_separate(list, ", ");
        if (listed++ < most)
            buffer_format(list, "\"%.*s\"", (int)text_fit(row.titles[i], 40), row.titles[i]);
        else
            buffer_add_text(list, "...");
    }
}

void budget_header_list_ignored(const struct budget_header *header, struct title_row row,
                                struct buffer *list)
{
    list_ignored(header, row, row.count, list);
}

static enum status fail_for_missing_column(const struct budget_header *header, struct title_row row,
                                           const struct currency *currency, struct error *error)
{
    struct buffer others = {0};
    list_ignored(header, row, MAX_TITLES_IN_MESSAGE, &others);
    if (header->amount_column != NO_COLUMN)
        error_format(
            error, "no column names the accounts, users or QOS: call it \"account\" or \"holder\"");
    else
        error_format(error,
                     "no column is known to hold the amounts: call it \"budget\" for %s, \"hours\" "
                     "for hours of each budget's own TRES, or \"CPU hours\" or \"GPU hours\"",
                     currency->code);
    if (others.length > 0)
        error_format(error, "%s (not understood: %s)", error->message, buffer_text(&others));
    buffer_free(&others);
    return STATUS_FAILED;
}

static enum status check_budget_title(const char *title, const struct currency *currency,
                                      struct error *error)
{
    const char *bracket = strpbrk(title, "([");
    if (!bracket)
        return STATUS_OK;
    const struct short_text name = text_short("%.*s", (int)strcspn(bracket + 1, ")]"), bracket + 1);
    if (!*name.text || currency_is_called(currency, name.text))
        return STATUS_OK;
    return fail(error,
                "\"%.40s\" does not say that its amounts are in %s; if they are, call it Budget",
                title, currency->code);
}

/* If "Project end" were only listed as ignored, the grants would never end. */
static enum status check_dates_are_read(const struct budget_header *header, struct title_row row,
                                        struct error *error)
{
    static const struct {
        const char *letters;
        enum column_role role;
    } hints[] = {{"start", STARTS_COLUMN}, {"expir", ENDS_COLUMN}, {"end", ENDS_COLUMN}};
    for (size_t i = 0; i < row.count; i++) {
        for (size_t j = 0; j < COUNT_OF(hints) && !is_read(header, i); j++) {
            const char *found = strcasestr(row.titles[i], hints[j].letters);
            if (found && (found == row.titles[i] || !isalpha((unsigned char)found[-1])) &&
                header->columns[hints[j].role] == NO_COLUMN)
                return fail(error,
                            "\"%.40s\" may hold the grants' dates: call it \"%s\", or take it out",
                            row.titles[i], hints[j].role == ENDS_COLUMN ? "ends" : "starts");
        }
    }
    return STATUS_OK;
}

enum status budget_header_check(const struct budget_header *header, struct title_row row,
                                const struct currency *currency, struct error *error)
{
    if (budget_header_required_found(header) < 2)
        return fail_for_missing_column(header, row, currency, error);
    for (size_t i = 0; i < row.count; i++) {
        const enum column_role role = role_of(row, i, currency);
        if (role < NOTE_COLUMN && header->columns[role] != i)
            return fail(error, "two columns mean \"%.40s\"; keep one", row.titles[i]);
    }
    if (row.is_of_grants && header->columns[GRANT_COLUMN] == NO_COLUMN)
        return fail(error, "no column names the grants: call it \"name\" or \"grant\"");
    if (row.is_of_grants && check_dates_are_read(header, row, error) != STATUS_OK)
        return STATUS_FAILED;
    const char *title = row.titles[header->amount_column];
    const enum column_role role = role_of(row, header->amount_column, currency);
    if (role != COLUMN_ROLE_COUNT)
        return role == BUDGET_COLUMN ? check_budget_title(title, currency, error) : STATUS_OK;
    const size_t other_amount = next_amount_by_title(row, header->amount_column + 1, currency);
    if (other_amount == NO_COLUMN)
        return STATUS_OK;
    return fail(error,
                "\"%.40s\" and \"%.40s\" could each be the amounts: keep one, or give each limit a "
                "row, with the columns \"tres\" and \"hours\"",
                title, row.titles[other_amount]);
}
