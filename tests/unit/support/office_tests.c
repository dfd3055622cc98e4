#include "office_tests.h"

#include <stdlib.h>

#include "base/clock.h"

int open_office(void **state)
{
    *state = memory_new(1, sizeof(struct office));
    office_open(*state, PRICE, JANUARY_10, false);
    return 0;
}

int close_office(void **state)
{
    office_close(*state);
    free(*state);
    return 0;
}

void go_to(struct office *office, const char *when)
{
    int64_t moment = 0;
    assert_int_equal(date_parse(when, &moment, NULL, &office->error), STATUS_OK);
    office_advance(office, moment - office_now(office));
}

uint32_t spend(struct office *office, const char *who, const char *qos, uint64_t cpus)
{
    const uint32_t id = office_submit(office, who, qos, cpus, 60);
    office_advance(office, 2 * HOUR_SECONDS);
    return id;
}
