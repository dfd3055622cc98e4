#include "rules/billing/formula.h"

#include "base/ratio.h"
#include "base/text.h"

enum term_group {
    TERM_LARGEST, /* only the largest of these counts */
    TERM_GRES,    /* added to that largest first, which can change the last bit */
    TERM_ADDED,
};

static enum term_group term_group(enum billing_formula formula, const char *tres)
{
    if (formula == FORMULA_SUM)
        return TERM_ADDED;
    if (text_starts_with(tres, "gres/"))
        return formula == FORMULA_MAX_TRES_GRES ? TERM_GRES : TERM_LARGEST;
    return text_list_has("cpu,mem,node", tres) ? TERM_LARGEST : TERM_ADDED;
}

static uint64_t count_of(struct tres_list allocated, const char *tres)
{
    for (size_t i = 0; i < allocated.count; i++) {
        if (text_equal_caseless(allocated.items[i].tres, tres))
            return allocated.items[i].count;
    }
    return 0;
}

static uint64_t truncated(double exact)
{
    if (exact >= 0x1p64)
        return UINT64_MAX;
    return exact > 0 ? (uint64_t)exact : 0;
}

struct bill formula_bill(enum billing_formula formula, const struct weights *weights,
                         struct tres_list allocated)
{
    if (weights->count == 0) {
        uint64_t cpus = count_of(allocated, "cpu");
        return (struct bill){cpus, (double)cpus, "cpu"};
    }
    double groups[TERM_ADDED + 1] = {0};
    double largest = 0;
    struct bill bill = {.deciding = ""};
    for (size_t i = 0; i < weights->count; i++) {
        const struct weight *weight = &weights->items[i];
        if (text_equal(weight->tres, "billing"))
            continue;
        double term = (double)count_of(allocated, weight->tres) * weight->per_unit;
        enum term_group group = term_group(formula, weight->tres);
        if (group != TERM_LARGEST)
            groups[group] += term;
        else if (term > groups[group])
            groups[group] = term;
        if (term > largest) {
            largest = term;
            bill.deciding = weight->tres;
        }
    }
    bill.exact = (groups[TERM_LARGEST] + groups[TERM_GRES]) + groups[TERM_ADDED];
    bill.billing = truncated(bill.exact);
    return bill;
}

uint64_t formula_bill_text(enum billing_formula formula, const char *weights_text,
                           struct tres_list allocated)
{
    struct arena arena = {0};
    struct weights weights;
    struct error error;
    uint64_t billing = 0;
    if (weights_parse(weights_text, &arena, &weights, &error) == STATUS_OK)
        billing = formula_bill(formula, &weights, allocated).billing;
    arena_free(&arena);
    return billing;
}

const char *formula_name(enum billing_formula formula)
{
    static const char *const names[] = {[FORMULA_SUM] = "sum",
                                        [FORMULA_MAX_TRES] = "MAX_TRES",
                                        [FORMULA_MAX_TRES_GRES] = "MAX_TRES_GRES"};
    return names[formula];
}

static void add_term(struct buffer *text, const struct weight *weight)
{
    bool is_memory = text_equal(weight->tres, "mem");
    double factor = weight->per_unit * (is_memory ? MB_PER_GB : 1);
    const char *name = text_starts_with(weight->tres, "gres/") ? weight->tres + 5 : weight->tres;
    buffer_format(text, "%s x %s",
                  ratio_text_trimmed(ratio_from_double(factor), 0, factor < 10 ? 6 : 2).text,
                  is_memory ? "GB" : name);
}

const char *formula_text(enum billing_formula formula, const struct weights *weights,
                         struct arena *arena)
{
    if (weights->count == 0)
        return "1 x cpu";
    struct buffer largest = {0};
    struct buffer added = {0};
    size_t largest_count = 0;
    for (size_t i = 0; i < weights->count; i++) {
        const struct weight *weight = &weights->items[i];
        if (weight->per_unit == 0 || text_equal(weight->tres, "billing"))
            continue;
        bool competes = term_group(formula, weight->tres) == TERM_LARGEST;
        buffer_separate(competes ? &largest : &added, competes ? ", " : " + ");
        add_term(competes ? &largest : &added, weight);
        largest_count += competes;
    }
    const char *text =
        arena_format(arena, "%s%s%s%s%s", largest_count > 1 ? "max(" : "", buffer_text(&largest),
                     largest_count > 1 ? ")" : "", largest.length && added.length ? " + " : "",
                     buffer_text(&added));
    buffer_free(&largest);
    buffer_free(&added);
    return *text ? text : "0";
}
