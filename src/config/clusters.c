#include "config/clusters.h"

#include "base/text.h"

const struct cluster_sections *config_find_cluster(const struct config *whole, const char *name)
{
    for (size_t i = 0; name && i < whole->cluster_count; i++) {
        if (text_equal_caseless(whole->clusters[i].name, name))
            return &whole->clusters[i];
    }
    return NULL;
}

bool config_has_cluster_rates(const struct config *whole)
{
    for (size_t i = 0; i < whole->cluster_count; i++) {
        if (whole->clusters[i].has_rates)
            return true;
    }
    return false;
}

struct rate_section *config_section_of(struct config *config, const char *holder, int line)
{
    const int32_t position = name_index_get(&config->sections_by_holder, holder);
    if (position != NO_INDEX)
        return &config->sections[position];
    name_index_put(&config->sections_by_holder, holder, (int32_t)config->section_count);
    struct rate_section *section = APPEND(config->sections, config->section_count);
    *section =
        (struct rate_section){.holder = holder, .tres = "", .code = "", .email = "", .line = line};
    return section;
}

static const char *first_set(const char *own, const char *general)
{
    return *own ? own : general;
}

static bool has_price_from(const struct dated_price *prices, uint32_t day)
{
    while (prices && prices->day != day)
        prices = prices->next;
    return prices != NULL;
}

/* The general prices, dated ones too, are not for a cluster with a price or a TRES of its own. */
static void override_prices(struct rate_section *section, const struct rate_section *own,
                            const char *general_tres, struct arena *arena)
{
    const struct dated_price *general = section->dated_prices;
    section->dated_prices = own->dated_prices;
    if (ratio_is_valid(own->price) || (*own->tres && !text_equal(own->tres, general_tres))) {
        section->price = own->price;
        return;
    }
    for (; general; general = general->next) {
        if (has_price_from(own->dated_prices, general->day))
            continue;
        struct dated_price *kept = arena_copy(arena, general, 1, sizeof *general);
        kept->next = section->dated_prices;
        section->dated_prices = kept;
    }
}

static void override_period(struct period *period, struct period own)
{
    if (own.starts || (own.ends && own.ends <= period->starts))
        period->starts = own.starts;
    if (own.ends || period->ends <= period->starts)
        period->ends = own.ends;
}

static void override(struct config *config, struct rate_section *section,
                     const struct rate_section *own)
{
    const char *general_tres =
        first_set(section->tres, first_set(config->whole->money.tres, CONFIG_DEFAULT_TRES));
    override_prices(section, own, general_tres, &config->arena);
    override_period(&section->period, own->period);
    section->tres = first_set(own->tres, section->tres);
    section->code = first_set(own->code, section->code);
    section->email = first_set(own->email, section->email);
    if (ratio_is_valid(own->safety))
        section->safety = own->safety;
}

static void override_all(struct config *config, const struct config *own)
{
    override(config, &config->money, &own->money);
    for (size_t i = 0; i < own->section_count; i++) {
        const struct rate_section *section = &own->sections[i];
        override(config, config_section_of(config, section->holder, section->line), section);
    }
    if (ratio_is_valid(own->energy_price))
        config->energy_price = own->energy_price;
}

struct config *config_for_cluster(const struct config *whole, const char *name)
{
    struct config *config = memory_new(1, sizeof *config);
    *config = *whole;
    config->whole = whole;
    config->arena = (struct arena){0};
    config->sections_by_holder = (struct name_index){0};
    config->sections = NULL;
    config->bindings = NULL;
    config->clusters = NULL;
    config->section_count = config->binding_count = config->cluster_count = 0;
    for (size_t i = 0; i < whole->binding_count; i++)
        *APPEND(config->bindings, config->binding_count) = whole->bindings[i];
    for (size_t i = 0; i < whole->section_count; i++)
        *config_section_of(config, whole->sections[i].holder, 0) = whole->sections[i];

    const struct cluster_sections *cluster = config_find_cluster(whole, name);
    if (cluster)
        override_all(config, cluster->own);
    config->has_dated_prices = config->money.dated_prices != NULL;
    for (size_t i = 0; i < config->section_count; i++)
        config->has_dated_prices = config->has_dated_prices || config->sections[i].dated_prices;
    return config;
}

struct rest_settings config_rest_of_cluster(const struct config *whole, const char *name)
{
    const struct cluster_sections *cluster = config_find_cluster(whole, name);
    if (!cluster)
        return whole->rest;
    const struct rest_settings *own = &cluster->own->rest;
    struct rest_settings rest = *own->token_file || *own->token_command ? *own : whole->rest;
    rest.url = first_set(own->url, whole->rest.url);
    rest.user = first_set(own->user, whole->rest.user);
    rest.ca_file = first_set(own->ca_file, whole->rest.ca_file);
    return rest;
}
