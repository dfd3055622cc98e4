#include "check.h"
#include "support/fixture.h"

static const char cluster[] =
    "{'holders': [{'kind': 'qos', 'qos': 'grant'}, {'account': 'chem'},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'ana', 'id': 5},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'ana', 'partition': 'big', 'id': 6},"
    "  {'kind': 'user', 'account': 'chem', 'user': 'Ben', 'partition': 'big', 'id': 7}],"
    " 'partitions': [{'name': 'Big', 'qos': 'Grant'}],"
    " 'jobs': ["
    "  {'id': 1, 'account': 'chem', 'user': 'ana', 'partition': 'Big', 'association_id': 6},"
    "  {'id': 2, 'account': 'chem', 'user': 'ana', 'partition': 'Big', 'association_id': 5},"
    "  {'id': 3, 'account': 'chem', 'user': 'Ana', 'partition': 'Big,thin'},"
    "  {'id': 4, 'account': 'chem', 'user': 'Ben', 'partition': 'Big'},"
    "  {'id': 5, 'account': 'Chem', 'user': 'unloaded', 'partition': 'Big'}]}";

static void jobs_count_for_the_rows_that_slurm_charges(void **state)
{
    (void)state;
    static const char *const holders[] = {"chem/ana/big", "chem/ana", "chem/ana/big",
                                          "chem/Ben/big", "chem"};
    struct snapshot *snapshot = fixture_snapshot(cluster);
    assert_int_equal(snapshot->job_count, COUNT_OF(holders));
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        const struct job *job = &snapshot->jobs[i];
        assert_ptr_equal(snapshot_holder_at(snapshot, job->holder),
                         snapshot_find_holder(snapshot, holders[i]));
        assert_true(
            snapshot_job_counts_for(snapshot, job, snapshot_find_holder(snapshot, "qos:grant")));
    }
    assert_string_equal(snapshot->partitions[0].qos, "grant");
    snapshot_release(snapshot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_count_for_the_rows_that_slurm_charges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
