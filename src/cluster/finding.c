#include "cluster/finding.h"

#include <stdlib.h>
#include <string.h>

static const char *const severity_words[] = {"error", "warning", "note", NULL};

static const struct field finding_fields[] = {
    {"severity", FIELD_ENUM, offsetof(struct finding, severity), severity_words, NULL},
    FIELD(finding, code),
    FIELD(finding, subject),
    FIELD(finding, text),
    FIELD(finding, effect),
    FIELD_AS("mend", finding, fix),
    FIELD(finding, place),
};
static const struct finding blank_finding = {SEVERITY_WARNING, "", "", "", "", "", ""};
const struct schema schema_finding = {finding_fields, COUNT_OF(finding_fields),
                                      sizeof(struct finding), &blank_finding};

void findings_add(struct findings *findings, struct finding finding)
{
    schema_adopt(&schema_finding, &finding, &findings->arena);
    size_t at = findings->count;
    (void)APPEND(findings->items, findings->count);
    for (; at > 0 && findings->items[at - 1].severity > finding.severity; at--)
        findings->items[at] = findings->items[at - 1];
    findings->items[at] = finding;
}

size_t findings_count(const struct findings *findings, enum severity severity)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        count += findings->items[i].severity == severity;
    return count;
}

void findings_free(struct findings *findings)
{
    free(findings->items);
    arena_free(&findings->arena);
    *findings = (struct findings){0};
}

const char *severity_word(enum severity severity)
{
    return severity_words[severity];
}
