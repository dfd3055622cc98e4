/* For tests that each get a new office on 10 January 2027, where a billing-minute costs a cent. */
#ifndef BUDGETTOP_TESTS_UNIT_SUPPORT_OFFICE_TESTS_H
#define BUDGETTOP_TESTS_UNIT_SUPPORT_OFFICE_TESTS_H

#include <string.h>

#include "../check.h"
#include "office.h"

#define PRICE "price = 0.60\ntimezone = UTC\n"
#define JANUARY_10 INT64_C(1799539200)

#define GRANT(...) ((struct grant_request){.holder = __VA_ARGS__})

#define assert_done(call)                          \
    do {                                           \
        if (!(call))                               \
            fail_msg("%s", office->error.message); \
    } while (0)

#define assert_refused(call, words)                              \
    do {                                                         \
        assert_false(call);                                      \
        if (!strstr(office->error.message, words))               \
            fail_msg("refused with: %s", office->error.message); \
    } while (0)

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_office, close_office)

int open_office(void **state);
int close_office(void **state);

void go_to(struct office *office, const char *when);
/* One hour's job that costs so many times 60 cents. */
uint32_t spend(struct office *office, const char *who, const char *qos, uint64_t cpus);

#endif
