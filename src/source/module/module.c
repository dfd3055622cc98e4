#include "source/module/module.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/clock.h"
#include "source/libslurm/libslurm.h"
#include "source/module/choice.h"
#include "source/module/installed_slurm.h"
#include "source/shared_qos.h"

#define CHOICE_MAX_AGE_MS 100

struct module {
    struct source source;
    struct source_settings settings;
    struct source *loaded; /* NULL until the first call */
    struct module_choice choice;
    struct arena arena; /* of the choice */
    int64_t chosen_ms;
};

static struct source *loaded(struct source *source)
{
    return ((struct module *)source)->loaded;
}

/* Slurm's plugins take their symbols from libslurm, and have some that nothing defines. */
static enum status load(struct module *module, struct error *error)
{
    const struct module_choice *choice = &module->choice;
    void *library = dlopen(choice->path, RTLD_GLOBAL | RTLD_LAZY);
    __typeof__(libslurm_open) *open_source = NULL;
    if (library)
        *(void **)&open_source = dlsym(library, "libslurm_open");
    if (!open_source)
        return fail(error, "cannot load %s (%s): %s", choice->path, dlerror(), choice->advice);
    return open_source(&module->settings, &module->loaded, error);
}

static enum status choose(struct module *module, struct error *error)
{
    arena_free(&module->arena);
    const enum status status = module_choose(&module->choice, &module->arena, error);
    module->chosen_ms = status == STATUS_OK ? clock_monotonic_ms() : -CHOICE_MAX_AGE_MS;
    return status;
}

/* Chooses again after a while, since a console outlives upgrades, both Slurm's and its own. */
static enum status prepare(struct source *source, struct error *error)
{
    struct module *module = (struct module *)source;
    if (module->loaded)
        return STATUS_OK;
    if (clock_monotonic_ms() - module->chosen_ms >= CHOICE_MAX_AGE_MS &&
        choose(module, error) != STATUS_OK)
        return STATUS_FAILED;
    return load(module, error);
}

static enum status module_read(struct source *source, const struct read_request *request,
                               struct snapshot **snapshot, struct error *error)
{
    return source_read(loaded(source), request, snapshot, error);
}

static enum status module_history(struct source *source, const struct history_request *request,
                                  struct usage_history *history, struct error *error)
{
    return source_history(loaded(source), request, history, error);
}

static enum status module_job_runs(struct source *source, const struct job_run_request *request,
                                   job_run_visitor visit, void *context, struct error *error)
{
    return source_job_runs(loaded(source), request, visit, context, error);
}

static enum status module_transactions(struct source *source, int64_t since,
                                       struct transaction_log *log, struct error *error)
{
    return source_transactions(loaded(source), since, log, error);
}

static enum status module_shared_qos(struct source *source, struct buffer *names,
                                     struct error *error)
{
    return source_shared_qos(loaded(source), names, error);
}

static enum status module_clusters(struct source *source, enum cluster_scope scope,
                                   struct buffer *names, struct error *error)
{
    return source_clusters(loaded(source), scope, names, error);
}

static enum status module_stored_values(struct source *source, struct write_request *request,
                                        struct arena *arena, struct error *error)
{
    return source_stored_values(loaded(source), request, arena, error);
}

static enum status module_write(struct source *source, struct write_request *request,
                                struct error *error)
{
    return source_write(loaded(source), request, error);
}

static void module_close(struct source *source)
{
    source_close(loaded(source));
    arena_free(&((struct module *)source)->arena);
    free(source);
}

static const struct source_operations operations = {
    .prepare = prepare,
    .read = module_read,
    .history = module_history,
    .job_runs = module_job_runs,
    .transactions = module_transactions,
    .shared_qos = module_shared_qos,
    .clusters = module_clusters,
    .stored_values = module_stored_values,
    .write = module_write,
    .close = module_close,
};

enum status module_open(const struct source_settings *settings, struct source **source,
                        struct error *error)
{
    struct module *module = memory_new(1, sizeof *module);
    const char *conf_path;
    if (choose(module, error) != STATUS_OK ||
        installed_slurm_conf(module->choice.label.slurm_conf, &conf_path, error) != STATUS_OK) {
        module_close(&module->source);
        return STATUS_FAILED;
    }
    module->source =
        (struct source){.operations = &operations, .name = "libslurm", .reads_in_parts = true};
    module->settings = *settings;
    *source = &module->source;
    return STATUS_OK;
}

bool module_is_needed(void)
{
    struct arena arena = {0};
    struct error unused;
    const char *path = NULL;
    const char *prefix = installed_slurm_on_path(&arena).prefix;
    const bool has_conf =
        installed_slurm_conf("/etc/slurm/slurm.conf", &path, &unused) == STATUS_OK ||
        (prefix && installed_slurm_conf(arena_format(&arena, "%s/etc/slurm.conf", prefix), &path,
                                        &unused) == STATUS_OK);
    arena_free(&arena);
    return has_conf;
}
