#include "cloud/provider.h"

#include "base/text.h"

const char *provider_word(enum provider provider)
{
    return provider == PROVIDER_AWS ? "aws" : "azure";
}

const char *provider_title(enum provider provider)
{
    return provider == PROVIDER_AWS ? "AWS" : "Azure";
}

enum status provider_parse(const char *text, enum provider *provider, struct error *error)
{
    *provider = text_equal_caseless(text, "azure") ? PROVIDER_AZURE : PROVIDER_AWS;
    if (!text_equal_caseless(text, provider_word(*provider)))
        return fail_usage(error, "the provider is aws or azure, not \"%s\"", text);
    return STATUS_OK;
}
