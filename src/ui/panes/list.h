/*
 * The table of panes, in the order of their tabs. To add a pane, define a struct pane_type
 * (ui/frame/pane.h) in a folder here, and give it a row.
 *
 * The columns are: its id; its pane_type; its name in [keys] and in recordings, which never
 * changes; its title; its default key; its line in the help; and whether it always has a tab.
 * The other tabs are shown, in this order, while there is room.
 */
#ifndef BUDGETTOP_UI_PANES_LIST_H
#define BUDGETTOP_UI_PANES_LIST_H

/* clang-format off */
#define PANE_TABLE(ROW) \
    ROW(PANE_BUDGETS,  pane_budgets,  "budgets",  "Budgets",   "1", "budgets", true) \
    ROW(PANE_BURNDOWN, pane_burndown, "burndown", "Burn-down", "2", "burn-down chart", true) \
    ROW(PANE_JOBS,     pane_jobs,     "jobs",     "Jobs",      "3", "jobs, and why they wait", true) \
    ROW(PANE_WEIGHTS,  pane_weights,  "weights",  "Weights",   "4", "billing weights", true) \
    ROW(PANE_LOG,      pane_log,      "log",      "Log",       "5", "log of changes", true) \
    ROW(PANE_DOCTOR,   pane_doctor,   "doctor",   "Doctor",    "6", "doctor", true) \
    ROW(PANE_CLUSTERS, pane_clusters, "clusters", "All",       "7", "all clusters", true) \
    ROW(PANE_CLOUD,    pane_cloud,    "cloud",    "Cloud",     "c", "cost in the cloud", false) \
    ROW(PANE_STATEMENT, pane_statement, "statement", "Statement", "S", "the statement", false)

#define PANE_ID(id, ...) id,

enum pane_id {
    PANE_TABLE(PANE_ID)
    PANE_COUNT,
};
/* clang-format on */

#endif
