#include "cli/commands/weights/design_settings.h"

#include <string.h>

#include "rules/billing/shape.h"

#define MAX_FIGURE 1000000000

/* The flags that take [PARTITION=]FIGURE. */
static const struct {
    const char *name;
    enum setting_kind kind;
} setting_flags[] = {
    {"per-core", SETTING_PER_CORE},     {"per-node", SETTING_PER_NODE},
    {"core-price", SETTING_CORE_PRICE}, {"node-price", SETTING_NODE_PRICE},
    {"gb-price", SETTING_GB_PRICE},     {"gpu-price", SETTING_GPU_PRICE},
    {"gb-per-cpu", SETTING_GB_PER_CPU}, {"cpus-per-gpu", SETTING_CPUS_PER_GPU},
};

static bool has_gres(const struct snapshot *snapshot, const char *tres, struct arena *arena)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct shape_list shapes =
            shapes_of_partition(snapshot, &snapshot->partitions[i], arena);
        if (tres_list_count(shapes_total(shapes, arena).gres, tres) > 0)
            return true;
    }
    return false;
}

static enum status add_setting(struct weights_design *design, enum setting_kind kind,
                               const struct given_flag *given, struct error *error)
{
    struct arena *arena = design->arena;
    struct design_setting *setting = &design->settings[design->setting_count++];
    const bool may_be_zero = kind == SETTING_GB_PRICE || kind == SETTING_GPU_PRICE;
    const char *flag = given->flag->name;
    const char *equals = strchr(given->value, '=');
    const char *figure = equals ? equals + 1 : given->value;
    const char *name =
        arena_format(arena, "%.*s", equals ? (int)(equals - given->value) : 0, given->value);
    *setting = (struct design_setting){.kind = kind, .target = name, .gpu_tres = ""};
    if (!ratio_parse(figure, &setting->figure) ||
        (ratio_compare(setting->figure, ratio_of(1, MAX_FIGURE)) < 0 &&
         (ratio_sign(setting->figure) != 0 || !may_be_zero)) ||
        ratio_compare(setting->figure, ratio_whole(MAX_FIGURE)) > 0)
        return fail_usage(error, "bad --%s '%s': expected a number above 0, or PARTITION=NUMBER",
                          flag, figure);
    const bool is_known = !equals || snapshot_find_partition(design->snapshot, name);
    if (kind != SETTING_GPU_PRICE)
        return is_known ? STATUS_OK : fail(error, "--%s: there is no partition '%s'", flag, name);
    const char *tres = arena_format(arena, "gres/gpu:%s", name);
    setting->gpu_tres = text_lower(arena_copy(arena, tres, strlen(tres) + 1, 1));
    if (!is_known && !has_gres(design->snapshot, setting->gpu_tres, arena))
        return fail(error, "--%s: there is no partition or type of GPU '%s'", flag, name);
    return STATUS_OK;
}

enum status design_read_settings(const struct session *session, struct weights_design *design,
                                 struct error *error)
{
    const struct arguments *arguments = &session->arguments;
    design->settings =
        arena_new(design->arena, arguments->flag_count + 1, sizeof *design->settings);
    enum status status = STATUS_OK;
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const struct given_flag *given = &arguments->flags[i];
        for (size_t j = 0; j < COUNT_OF(setting_flags) && status == STATUS_OK; j++)
            if (text_equal(given->flag->name, setting_flags[j].name))
                status = add_setting(design, setting_flags[j].kind, given, error);
    }
    return status;
}
