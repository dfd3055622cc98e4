#include "fuzz.h"

#include <stdlib.h>

#include "rules/billing/formula.h"

static void try_weights(const struct weights *weights, struct arena *arena)
{
    static const struct tres_count job[] = {
        {"cpu", 64}, {"mem", 1 << 20}, {"node", 2}, {"gres/gpu", 8}, {"gres/gpu:a100", 8}};
    for (enum billing_formula formula = FORMULA_SUM; formula <= FORMULA_MAX_TRES_GRES; formula++) {
        formula_bill(formula, weights, (struct tres_list){job, COUNT_OF(job)});
        formula_text(formula, weights, arena);
    }
    struct weights again;
    struct error error;
    const char *rewritten = weights_with_item(weights, "no such TRES", NULL, arena);
    if (weights_parse(rewritten, arena, &again, &error) != STATUS_OK ||
        !weights_equal(weights, &again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    struct arena arena = {0};
    struct weights weights;
    struct error error;
    buffer_add(&text, data, size);
    if (weights_parse(buffer_text(&text), &arena, &weights, &error) == STATUS_OK)
        try_weights(&weights, &arena);
    else if (weights_validate(buffer_text(&text), "", &error) == STATUS_OK)
        abort();
    arena_free(&arena);
    buffer_free(&text);
    return 0;
}
