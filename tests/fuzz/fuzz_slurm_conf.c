#include "fuzz.h"

#include "weights/check.h"
#include "weights/model.h"
#include "weights/readers/slurm_conf.h"

static void design_each(const struct snapshot *snapshot)
{
    struct arena arena = {0};
    const struct model_options brief = {.formula = FORMULA_MAX_TRES,
                                        .cpu_billing = ratio_whole(1000)};
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        struct tariff tariff = tariff_of(snapshot, &snapshot->partitions[i], &arena);
        if (tariff.shapes.count == 0)
            continue;
        struct sample_bill rows[SAMPLE_BILLS];
        tariff = tariff_reweighted(&tariff, model_weights(&brief, tariff.shapes, &arena), &arena);
        model_sample_bills(&tariff, tariff.shapes.items, rows);
    }
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    struct snapshot *snapshot = NULL;
    struct error error;
    buffer_add(&text, data, size);
    /* With no path, Include reads no file. */
    if (slurm_conf_parse(buffer_text(&text), NULL, &snapshot, &error) == STATUS_OK) {
        struct findings findings = {0};
        weight_check(snapshot, NULL, &findings);
        findings_free(&findings);
        design_each(snapshot);
        snapshot_release(snapshot);
    }
    buffer_free(&text);
    return 0;
}
