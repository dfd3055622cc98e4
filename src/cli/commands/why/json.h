/* What `why --json` says of one job. Each call adds keys to the object that is open. */
#ifndef BUDGETTOP_CLI_COMMANDS_WHY_JSON_H
#define BUDGETTOP_CLI_COMMANDS_WHY_JSON_H

#include "output/json_writer.h"
#include "query/why_ended.h"

void why_json_put_diagnosis(struct json_writer *json, const struct diagnosis *diagnosis);
void why_json_put_ended(struct json_writer *json, const struct ended_job *job,
                        const struct currency *currency);

#endif
