#include "scene.h"

#include <stdlib.h>
#include <string.h>

#include "../check.h"
#include "change/preview.h"
#include "fixture.h"

static void add_holder(struct snapshot *snapshot, const char *name, const char *parent)
{
    struct holder_key key;
    struct error error;
    assert_int_equal(holder_key_parse(name, &snapshot->arena, &key, &error), STATUS_OK);
    struct holder *holder = snapshot_add_holder(snapshot, key.kind);
    holder->key = key;
    holder->parent_account = parent;
    holder->usage_factor = 1;
}

int scene_set_up(void **state)
{
    static const char *const holders[][2] = {
        {"root", ""},     {"science", "root"}, {"chem", "science"}, {"bio", "science"},
        {"arts", "root"}, {"chem/ana", ""},    {"bio/ben", ""},     {"qos:grant", ""},
    };
    struct scene *scene = memory_new(1, sizeof *scene);
    struct snapshot *snapshot = scene->snapshot = snapshot_new();
    for (size_t i = 0; i < COUNT_OF(holders); i++)
        add_holder(snapshot, holders[i][0], holders[i][1]);
    snapshot->cluster.name = "lab";
    snapshot->cluster.tres_names = "cpu,billing,gres/gpu";
    snapshot->cluster.parts = PART_ALL;
    snapshot->cluster.taken_at = 1798200000;
    snapshot->viewer.user = "root";
    snapshot->viewer.role = ROLE_ADMIN;
    snapshot->policy.is_known = true;
    snapshot->policy.is_multifactor = true;
    snapshot->policy.enforces_limits = true;
    snapshot->policy.calc_period_seconds = 300;
    snapshot_finish(snapshot);

    scene->config = fixture_config("[money]\ncurrency = USD\ntres = cpu\nprice = 0.60\n"
                                   "[account arts]\nprice = 0.30\n");
    *state = scene;
    return 0;
}

int scene_tear_down(void **state)
{
    struct scene *scene = *state;
    plan_free(scene->plan);
    priced_snapshot_free(scene->priced);
    snapshot_release(scene->snapshot);
    config_free(scene->config);
    buffer_free(&scene->text);
    free(scene);
    return 0;
}

void scene_add(struct scene *scene, const char *name, const char *user)
{
    struct holder *holder =
        snapshot_add_holder(scene->snapshot, user ? HOLDER_USER : HOLDER_ACCOUNT);
    holder->key.account = name;
    holder->key.user = user ? user : "";
    holder->parent_account = user ? "" : "root";
    snapshot_finish(scene->snapshot);
}

struct holder *scene_holder(struct scene *scene, const char *name)
{
    const struct holder *holder = snapshot_find_holder(scene->snapshot, name);
    assert_non_null(holder);
    return &scene->snapshot->holders[snapshot_position(scene->snapshot, holder)];
}

void scene_budget(struct scene *scene, const char *name, uint64_t limit_minutes,
                  uint64_t used_minutes)
{
    struct counter counter = {"cpu", limit_minutes, used_minutes * 60, 0};
    scene_holder(scene, name)->counters =
        (struct counter_list){arena_copy(&scene->snapshot->arena, &counter, 1, sizeof counter), 1};
}

struct job *scene_job(struct scene *scene, uint64_t cpus, uint64_t minutes_left)
{
    struct snapshot *snapshot = scene->snapshot;
    struct job *job = snapshot_add_job(snapshot);
    struct tres_count held = {"cpu", cpus};
    job->id = (uint32_t)snapshot->job_count;
    job->label = arena_format(&snapshot->arena, "%u", job->id);
    job->user = "ana";
    job->account = "chem";
    job->phase = PHASE_RUNNING;
    job->elapsed_seconds = 3600;
    job->time_limit_minutes = minutes_left == UNLIMITED ? UNLIMITED : 60 + minutes_left;
    job->tres = (struct tres_list){arena_copy(&snapshot->arena, &held, 1, sizeof held), 1};
    return job;
}

const struct priced_snapshot *scene_priced_snapshot(struct scene *scene)
{
    plan_free(scene->plan);
    scene->plan = NULL;
    priced_snapshot_free(scene->priced);
    snapshot_finish(scene->snapshot);
    struct snapshot *copy = snapshot_copy(scene->snapshot);
    scene->priced = priced_snapshot_new(copy, scene->config);
    snapshot_release(copy);
    return scene->priced;
}

enum status scene_adjust(struct scene *scene, enum change_action action, const char *holder,
                         const char *amount)
{
    return plan_adjust(scene_priced_snapshot(scene), action, &holder, 1, NULL, amount, &scene->plan,
                       &scene->error);
}

const char *scene_preview(struct scene *scene, size_t columns)
{
    struct preview preview = preview_of(scene->plan, (struct preview_options){columns, true});
    buffer_free(&scene->text);
    for (size_t i = 0; i < preview.count; i++) {
        assert_in_range(text_width(preview.lines[i].text), 1, columns);
        buffer_format(&scene->text, "%s\n", preview.lines[i].text);
    }
    preview_free(&preview);
    return buffer_text(&scene->text);
}

void scene_expect_refusal(const struct scene *scene, enum status status, const char *cause)
{
    if (status != STATUS_FAILED || !strstr(scene->error.message, cause))
        fail_msg("wanted a refusal for \"%s\", got status %d: %s", cause, status,
                 scene->error.message);
}
