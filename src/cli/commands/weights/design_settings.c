#include "cli/commands/weights/design_settings.h"

#include <string.h>

#include "rules/billing/shape.h"

#define MAX_FIGURE 1000000000
#define FREE_FLAGS "gb-price,gpu-price" /* which may be 0 */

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

static enum status read_setting(struct weights_input *input, const struct given_flag *given,
                                struct design_setting *setting, struct error *error)
{
    struct arena *arena = &input->arena;
    const char *flag = given->flag->name;
    const char *equals = strchr(given->value, '=');
    const char *figure = equals ? equals + 1 : given->value;
    const char *name =
        arena_format(arena, "%.*s", equals ? (int)(equals - given->value) : 0, given->value);
    *setting = (struct design_setting){.flag = flag, .target = name, .gpu_tres = ""};
    if (!ratio_parse(figure, &setting->figure) ||
        (ratio_compare(setting->figure, ratio_of(1, MAX_FIGURE)) < 0 &&
         (ratio_sign(setting->figure) != 0 || !text_list_has(FREE_FLAGS, flag))) ||
        ratio_compare(setting->figure, ratio_whole(MAX_FIGURE)) > 0)
        return fail_usage(error, "bad --%s '%s': expected a number above 0, or PARTITION=NUMBER",
                          flag, figure);
    const bool is_known = !equals || snapshot_find_partition(input->snapshot, name);
    if (!text_equal(flag, "gpu-price"))
        return is_known ? STATUS_OK : fail(error, "--%s: there is no partition '%s'", flag, name);
    const char *tres = arena_format(arena, "gres/gpu:%s", name);
    setting->gpu_tres = text_lower(arena_copy(arena, tres, strlen(tres) + 1, 1));
    if (!is_known && !has_gres(input->snapshot, setting->gpu_tres, arena))
        return fail(error, "--%s: there is no partition or type of GPU '%s'", flag, name);
    return STATUS_OK;
}

enum status design_settings_read(const struct session *session, struct weights_input *input,
                                 struct design_settings *settings, struct error *error)
{
    const struct arguments *arguments = &session->arguments;
    settings->items = arena_new(&input->arena, arguments->flag_count + 1, sizeof *settings->items);
    enum status status = STATUS_OK;
    for (size_t i = 0; i < arguments->flag_count && status == STATUS_OK; i++) {
        const struct given_flag *given = &arguments->flags[i];
        if (text_list_has(DESIGN_WORTH_FLAGS "," FREE_FLAGS ",gb-per-cpu,cpus-per-gpu",
                          given->flag->name))
            status = read_setting(input, given, &settings->items[settings->count++], error);
    }
    return status;
}

const struct design_setting *design_settings_find(const struct design_settings *settings,
                                                  const char *flags, const char *target)
{
    const struct design_setting *found = NULL;
    for (size_t i = 0; i < settings->count; i++) {
        const struct design_setting *setting = &settings->items[i];
        const bool applies = *setting->target ? text_equal(setting->target, target) ||
                                                    text_equal(setting->gpu_tres, target)
                                              : !found || !*found->target;
        if (applies && text_list_has(flags, setting->flag))
            found = setting;
    }
    return found;
}

struct ratio design_settings_figure(const struct design_settings *settings, const char *flag,
                                    const char *target)
{
    const struct design_setting *setting = design_settings_find(settings, flag, target);
    return setting ? setting->figure : RATIO_NONE;
}
