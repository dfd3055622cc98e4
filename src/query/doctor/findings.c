#include "query/doctor/findings.h"

static const struct field fields[] = {
    FIELD_NESTED(FIELD_LIST, NULL, findings, items, &schema_finding)};
static const struct schema schema = SCHEMA_OF(findings, fields);

static enum status run(struct source *source, const void *question, struct query_answer *answer,
                       struct error *error)
{
    (void)error;
    struct findings findings = {0};
    snapshot_release(doctor_examine(question, source, &findings));
    *(struct findings *)answer->value =
        (struct findings){.items = findings.items, .count = findings.count};
    schema_adopt(&schema, answer->value, &answer->arena);
    findings_free(&findings);
    return STATUS_OK;
}

const struct query query_findings = {.schema = &schema, .run = run};
