/* Fetches from AWS's Price List API: with keys from the environment, or else through `aws`. */
#include "cloud/price/offers.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cloud/stream.h"

static const char *environment_text(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* One endpoint has the prices of all regions, but China has its own. */
static bool is_in_china(const struct price_query *query)
{
    return text_starts_with(query->region, "cn-");
}

static const char *service_region(const struct price_query *query)
{
    return is_in_china(query) ? "cn-northwest-1" : "us-east-1";
}

static void add_filters(const struct price_query *query, struct buffer *json)
{
    const char *const filters[][2] = {
        {"instanceType", query->instance}, {"regionCode", query->region},
        {"operatingSystem", "Linux"},      {"tenancy", "Shared"},
        {"preInstalledSw", "NA"},          {"capacitystatus", "Used"},
    };
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        buffer_format(json,
                      "%c{\"Type\":\"TERM_MATCH\",\"Field\":\"%s\",\"Value\":", i == 0 ? '[' : ',',
                      filters[i][0]);
        text_add_json(json, filters[i][1]);
        buffer_add_char(json, '}');
    }
    buffer_add_char(json, ']');
}

static enum status fetch_signed(const struct price_query *query, const char *token,
                                struct buffer *page, struct error *error)
{
    static const char *const headers[] = {"Content-Type: application/x-amz-json-1.1",
                                          "X-Amz-Target: AWSPriceListService.GetProducts", NULL};
    struct http_signing signing = {
        service_region(query), "pricing", environment_text("AWS_ACCESS_KEY_ID"),
        environment_text("AWS_SECRET_ACCESS_KEY"), environment_text("AWS_SESSION_TOKEN")};
    struct buffer body = {0};
    buffer_add_text(&body, "{\"ServiceCode\":\"AmazonEC2\",\"FormatVersion\":\"aws_v1\","
                           "\"MaxResults\":100,\"Filters\":");
    add_filters(query, &body);
    if (token[0] != '\0') {
        buffer_add_text(&body, ",\"NextToken\":");
        text_add_json(&body, token);
    }
    buffer_add_char(&body, '}');
    struct http_request request = {
        .url = is_in_china(query) ? "https://api.pricing.cn-northwest-1.amazonaws.com.cn/"
                                  : "https://api.pricing.us-east-1.amazonaws.com/",
        .body = buffer_text(&body),
        .headers = headers,
        .ca_file = environment_text("AWS_CA_BUNDLE"),
        .signing = &signing,
    };
    if (query->endpoint)
        request.url = query->endpoint;
    enum status status = service_fetch(request, page, error);
    buffer_free(&body);
    return status;
}

static enum status add_to_page(void *page, const char *bytes, size_t length, struct error *error)
{
    if (((struct buffer *)page)->length + length > SERVICE_MAX_PAGE_BYTES)
        return fail(error, "aws printed over %zu MiB", SERVICE_MAX_PAGE_BYTES >> 20);
    buffer_add(page, bytes, length);
    return STATUS_OK;
}

/* Its messages go to our standard error, and it may ask for a one-time code there. */
static enum status run_aws(const char *const *words, struct buffer *output, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, "cannot run aws: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int problem = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    enum status status = stream_descriptor(ends[0], add_to_page, output, error);
    close(ends[0]);
    if (problem != 0)
        return fail(error,
                    "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are not both set, and the aws "
                    "command cannot be run (%s); provide either, or give a price list with --from",
                    strerror(problem));
    int wait_status = 0;
    if ((TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0)) < 0 || wait_status != 0) &&
        status == STATUS_OK)
        return fail(error, "aws pricing get-products failed; it needs pricing:GetProducts");
    return status;
}

/* The command follows pages and tries again by itself, and knows profiles and instance roles. */
static enum status fetch_with_aws_cli(const struct price_query *query, const char *token,
                                      struct buffer *page, struct error *error)
{
    enum {
        FIXED_WORDS = 11,
        MAX_WORDS = 16
    };
    struct buffer filters = {0};
    add_filters(query, &filters);
    const char *words[MAX_WORDS] = {
        "aws",
        "pricing",
        "get-products",
        "--region",
        service_region(query),
        "--service-code",
        "AmazonEC2",
        "--filters",
        buffer_text(&filters),
        "--output",
        "json",
    };
    size_t count = FIXED_WORDS;
    if (query->endpoint) {
        words[count++] = "--endpoint-url";
        words[count++] = query->endpoint;
    }
    if (token[0] != '\0') {
        words[count++] = "--starting-token";
        words[count] = token;
    }
    enum status status = run_aws(words, page, error);
    buffer_free(&filters);
    return status;
}

enum status aws_fetch_page(const struct price_query *query, const char *next_page,
                           struct buffer *page, struct error *error)
{
    bool has_keys = environment_text("AWS_ACCESS_KEY_ID")[0] != '\0' &&
                    environment_text("AWS_SECRET_ACCESS_KEY")[0] != '\0';
    return (has_keys ? fetch_signed : fetch_with_aws_cli)(query, next_page, page, error);
}
