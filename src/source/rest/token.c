#include "source/rest/token.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/shell.h"
#include "cluster/slurm_json.h"

#define RENEWAL_MARGIN_SECONDS 30
/* Anything shorter is no secret, and would be found within ordinary words. */
#define SECRET_MIN_BYTES 8

void token_init(struct token *token, const struct source_settings *settings)
{
    const char *text = getenv("SLURM_JWT");

    *token = (struct token){.settings = settings, .origin = "SLURM_JWT"};
    if (text && text[0] != '\0' && !settings->has_own_token)
        token->from_environment = memory_copy_text(text);
}

static void forget(struct token *token)
{
    free(token->secret);
    free(token->user);
    token->secret = NULL;
    token->user = NULL;
    token->expires_at = 0;
}

void token_free(struct token *token)
{
    forget(token);
    free(token->from_environment);
}

/* Decodes base64url, up to the first byte that is not part of it. */
static void base64url_decode(const char *text, struct buffer *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    size_t length = strspn(text, digits);
    uint32_t bits = 0;
    unsigned bit_count = 0;

    for (size_t i = 0; i < length; i++) {
        bits = (bits & 0xFF) << 6 | (uint32_t)(strchr(digits, text[i]) - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            buffer_add_char(bytes, (char)(bits >> bit_count));
        }
    }
}

/* The claims are not verified, and need not be: Slurm does that. */
static void read_claims(struct token *token)
{
    const char *dot = strchr(token->secret, '.');
    struct buffer payload = {0};

    if (!dot)
        return;
    base64url_decode(dot + 1, &payload);

    cJSON *claims = cJSON_Parse(buffer_text(&payload));
    const char *user = slurm_json_text(claims, slurm_json_at(claims, "sun") ? "sun" : "username");
    if (user[0] != '\0')
        token->user = memory_copy_text(user);
    token->expires_at = (int64_t)slurm_json_finite(claims, "exp");
    cJSON_Delete(claims);
    buffer_free(&payload);
}

/* Takes a bare token, or a line as `scontrol token` prints it or a shell would read it. */
static enum status parse_token(struct token *token, char *text, struct error *error)
{
    static const char assignment[] = "SLURM_JWT=";
    char *assigned = strstr(text, assignment);
    char *secret = text_trim(assigned ? assigned + strlen(assignment) : text);
    size_t length = strlen(secret);

    if (length >= 2 && strchr("\"'", secret[0]) != NULL && secret[length - 1] == secret[0]) {
        secret[length - 1] = '\0';
        secret++;
    }
    if (secret[0] == '\0')
        return fail(error, "%s gives no token", token->origin);
    for (const char *at = secret; *at != '\0'; at++) {
        if (!isgraph((unsigned char)*at))
            return fail(error, "%s gives more than a token: it should be one word", token->origin);
    }
    token->secret = memory_copy_text(secret);
    read_claims(token);
    return STATUS_OK;
}

static enum status fetch(struct token *token, struct error *error)
{
    const struct source_settings *settings = token->settings;
    struct buffer text = {0};
    enum status status = STATUS_OK;

    if (token->from_environment) {
        buffer_add_text(&text, token->from_environment);
    } else if (settings->token_file[0] != '\0') {
        token->origin = "token_file";
        if (file_read_text(settings->token_file, TOKEN_MAX_BYTES, &text, error) != STATUS_OK)
            status = fail_within(error, "token_file");
    } else if (settings->token_command[0] != '\0') {
        token->origin = "token_command";
        const struct shell_command command = {
            .name = token->origin,
            .text = settings->token_command,
            .kept_stream = STDOUT_FILENO,
            .most_bytes = TOKEN_MAX_BYTES,
            .timeout_seconds = (settings->timeout_seconds + 1) / 2,
        };
        status = shell_run(&command, &text, error) == STATUS_OK ? STATUS_OK : STATUS_FAILED;
    } else {
        return STATUS_OK; /* on a unix socket, slurmrestd may know the caller without one */
    }
    buffer_add_char(&text, '\n');
    if (status == STATUS_OK)
        status = parse_token(token, text.bytes, error);
    buffer_free(&text);
    return status;
}

static bool expires_within(const struct token *token, int64_t seconds)
{
    return token->expires_at != 0 && token->expires_at <= clock_now() + seconds;
}

enum status token_prepare(struct token *token, struct error *error)
{
    if (token->secret && expires_within(token, RENEWAL_MARGIN_SECONDS))
        token_discard(token);
    if (token->secret)
        return STATUS_OK;
    if (fetch(token, error) != STATUS_OK)
        return STATUS_FAILED;
    if (token->from_environment && token_has_expired(token) && token_discard(token))
        return fetch(token, error);
    return STATUS_OK;
}

bool token_discard(struct token *token)
{
    if (token->settings->token_file[0] == '\0' && token->settings->token_command[0] == '\0')
        return false;
    free(token->from_environment);
    token->from_environment = NULL;
    forget(token);
    return true;
}

bool token_has_expired(const struct token *token)
{
    return expires_within(token, 0);
}

void token_redact(const struct token *token, char *text)
{
    size_t length = token->secret ? strlen(token->secret) : 0;

    if (length < SECRET_MIN_BYTES)
        return;
    for (char *at = strstr(text, token->secret); at; at = strstr(at + length, token->secret))
        memset(at, '*', length);
}
