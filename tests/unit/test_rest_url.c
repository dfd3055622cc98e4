#include "check.h"
#include "http/client.h"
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

static void only_this_host_is_loopback(void **state)
{
    (void)state;
    static const char *const here[] = {"http://localhost",     "https://LocalHost:6820/a@b",
                                       "http://127.8.0.1:/?x", "http://[::1]",
                                       "http://[::1]:80#",     "http://ana:secret@127.0.0.1:6820"};
    static const char *const elsewhere[] = {"localhost",
                                            "http://",
                                            "http://128.0.0.1",
                                            "http://[::2]:1",
                                            "http://localhost.example.org",
                                            "http://127.0.0.1.example.org",
                                            "http://localhost:80@example.org",
                                            "http://example.org#@localhost",
                                            "http://example.org/@localhost"};
    for (size_t i = 0; i < COUNT_OF(here); i++)
        assert_true(http_url_is_loopback(here[i]));
    for (size_t i = 0; i < COUNT_OF(elsewhere); i++)
        assert_false(http_url_is_loopback(elsewhere[i]));
}

static void all_but_the_unreserved_characters_are_escaped(void **state)
{
    (void)state;
    struct buffer url = {0};
    http_add_escaped(&url, "aZ9-._~ /&%\xc3\xa9");
    assert_string_equal(buffer_text(&url), "aZ9-._~%20%2F%26%25%C3%A9");
    buffer_free(&url);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_needs_a_host_and_loses_its_last_slashes),
        cmocka_unit_test(only_this_host_is_loopback),
        cmocka_unit_test(all_but_the_unreserved_characters_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
