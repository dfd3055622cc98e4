/* libcurl brings some thirty libraries, which take longer to load than `show` takes to run. */
#include "http/libcurl.h"

#include "base/library.h"
#include "http/client.h"

struct libcurl libcurl;

enum status http_load(struct error *error)
{
#define ENTRY(name) {"curl_" #name, (void *)&libcurl.name},
    static const struct library_function functions[] = {LIBCURL_FUNCTIONS(ENTRY){0}};
    static struct library library = {"libcurl.so.4", "HTTP", functions, false};
    return library_load(&library, error);
}
