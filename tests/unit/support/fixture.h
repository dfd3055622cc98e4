/* Snapshots and configurations from short texts. Bad text fails the test. */
#ifndef BUDGETTOP_TESTS_UNIT_SUPPORT_FIXTURE_H
#define BUDGETTOP_TESTS_UNIT_SUPPORT_FIXTURE_H

#include "config/config.h"

/* `json` is snapshot_to_json's form, with ' in place of ". The caller releases it. */
struct snapshot *fixture_snapshot(const char *json);
/* The caller frees it. */
struct config *fixture_config(const char *text);
struct ratio fixture_ratio(const char *text);
/* The same sequence for the same seed, which must not be 0. */
uint64_t fixture_random(uint64_t *seed);

#endif
