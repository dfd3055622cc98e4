#include "check.h"
#include "source/rest/api.h"

static void a_url_needs_a_host_and_loses_its_last_slashes(void **state)
{
    (void)state;
    static const char *const hostless[] = {"http://", "https:///", "http:///slurm", "http://:6820"};
    struct api api;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(hostless); i++)
        assert_int_equal(api_open(&api, &(struct source_settings){.url = hostless[i]}, &error),
                         STATUS_USAGE);
    assert_int_equal(
        api_open(&api, &(struct source_settings){.url = "http://[::1]:6820/api//"}, &error),
        STATUS_OK);
    assert_string_equal(api.base_url, "http://[::1]:6820/api");
    api_close(&api);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_needs_a_host_and_loses_its_last_slashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
