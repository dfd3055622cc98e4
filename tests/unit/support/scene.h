/*
 * A small cluster to make plans on: root > science > chem (ana), bio (ben); arts; qos:grant. It
 * kills at the limit, counts every 5 minutes, and prices a cpu-minute at one cent.
 */
#ifndef BUDGETTOP_TESTS_SCENE_H
#define BUDGETTOP_TESTS_SCENE_H

#include "change/plan.h"

struct scene {
    struct snapshot *snapshot;
    struct config *config;
    struct priced_snapshot *priced;
    struct plan *plan;
    struct error error;
    struct buffer text;
};

/* For cmocka: `*state` is the scene. */
int scene_set_up(void **state);
int scene_tear_down(void **state);
#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, scene_set_up, scene_tear_down)

/* Adds the account `name` under root or, with a `user`, that user's row in it. */
void scene_add(struct scene *scene, const char *name, const char *user);
struct holder *scene_holder(struct scene *scene, const char *name);
/* The holder's cpu counter, which is its only one. */
void scene_budget(struct scene *scene, const char *name, uint64_t limit_minutes,
                  uint64_t used_minutes);
/* A job of chem/ana that has run for an hour; ids count from 1. */
struct job *scene_job(struct scene *scene, uint64_t cpus, uint64_t minutes_left);

/* Of the scene as it now is. Drops the last plan. */
const struct priced_snapshot *scene_priced_snapshot(struct scene *scene);
enum status scene_adjust(struct scene *scene, enum change_action action, const char *holder,
                         const char *amount);
/* The plan's lines. The text lasts until the next call. */
const char *scene_preview(struct scene *scene, size_t columns);
/* Fails the test unless `status` is a failure whose message has `cause` in it. */
void scene_expect_refusal(const struct scene *scene, enum status status, const char *cause);

#endif
