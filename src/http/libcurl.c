/* libcurl brings some thirty libraries, which take longer to load than `show` takes to run. */
#include "http/libcurl.h"

#include <dlfcn.h>

#include "http/client.h"

struct libcurl libcurl;

enum status http_load(struct error *error)
{
    static void *library;
    if (library)
        return STATUS_OK;
    library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library)
        return fail(error, "HTTP needs libcurl, which cannot be loaded: %s", dlerror());
#define LOOK_UP(name) *(void **)&libcurl.name = dlsym(library, "curl_" #name);
    LIBCURL_FUNCTIONS(LOOK_UP)
    return STATUS_OK;
}
