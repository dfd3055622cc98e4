/* Doctor's checks that look beyond one cluster. */
#include "config/clusters.h"
#include "query/doctor/checks.h"
#include "rules/qos_budget.h"
#include "source/shared_qos.h"

/* One that keeps an account's budget has a finding of its own. */
static bool is_qos_budget(const struct snapshot *snapshot, const struct holder *holder)
{
    const struct book *book = holder_book(holder);
    return holder->key.kind == HOLDER_QOS && holder_has_limit(holder) &&
           !holder_is_free_qos(holder) && !(book && *book->stands_for) &&
           qos_is_offered(snapshot, holder);
}

static void check_shared_qos(struct source *source, const struct snapshot *snapshot,
                             struct findings *findings)
{
    struct arena *arena = &findings->arena;
    struct buffer shared = {0};
    struct error unanswered;
    bool has_asked = false;
    for (size_t i = 0; i < snapshot->holder_count; i++) {
        const struct holder *holder = &snapshot->holders[i];
        if (!is_qos_budget(snapshot, holder))
            continue;
        if (!has_asked)
            (void)shared_qos_survey(source, NULL, &shared, &unanswered);
        has_asked = true;
        if (shared_qos_sharing(buffer_text(&shared), holder) == QOS_SHARED)
            findings_add(
                findings,
                (struct finding){
                    SEVERITY_WARNING, "qos-shared", holder->name,
                    "other clusters use it too: they share its limit, and each counts alone",
                    "the limit can be spent once on each; give each cluster a QOS of its own",
                    arena_format(arena,
                                 "sacctmgr show assoc where qos=%s format=Cluster,Account,User",
                                 text_shell_word(arena, holder->key.qos)),
                    ""});
    }
    buffer_free(&shared);
}

/* slurmrestd alone lists no other cluster, so it cannot tell a wrong name. */
static void check_names(struct source *source, const struct snapshot *snapshot,
                        const struct config *whole, struct findings *findings)
{
    struct buffer known = {0};
    struct error unanswered;
    const bool has_list =
        whole && config_has_cluster_rates(whole) && !snapshot->cluster.writes_by_row &&
        source_clusters(source, CLUSTERS_IN_REACH, &known, &unanswered) == STATUS_OK;
    for (size_t i = 0; has_list && i < whole->cluster_count; i++) {
        const struct cluster_sections *cluster = &whole->clusters[i];
        if (cluster->has_rates && !*cluster->own->rest.url &&
            !text_list_has(buffer_text(&known), cluster->name))
            findings_add(
                findings,
                (struct finding){
                    SEVERITY_WARNING, "missing-cluster", "",
                    arena_format(&findings->arena,
                                 "line %d of %s names the cluster %s, but there are only %s",
                                 cluster->line, whole->path, cluster->name, buffer_text(&known)),
                    "if the name is misspelled, the cluster that was meant has other prices",
                    "sacctmgr show cluster", ""});
    }
    buffer_free(&known);
}

static bool has_finding(const struct findings *findings, const char *code)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (text_equal(findings->items[i].code, code))
            return true;
    }
    return false;
}

void doctor_check_clusters(struct source *source, const struct snapshot *snapshot,
                           const struct config *config, struct findings *findings)
{
    if (!has_finding(findings, "database")) {
        check_shared_qos(source, snapshot, findings);
        check_names(source, snapshot, config->whole, findings);
    }
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].fix =
            snapshot_aim_command(snapshot, findings->items[i].fix, &findings->arena);
}
