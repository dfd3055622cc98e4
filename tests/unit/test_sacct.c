#include "check.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "cloud/sacct/reader.h"
#include "cloud/sacct/seen.h"

static void describe_job(void *found, const struct cloud_job *job)
{
    buffer_separate(found, "; ");
    buffer_format(
        found,
        "%s %s %s %" PRIu64 "s %" PRIu64 "c %" PRIu64 "g %" PRIu64 "n rss=%" PRIu64 " req=%" PRIu64,
        job->id, job->account, job->never_started ? "unstarted" : run_state_word(job->state),
        job->elapsed_seconds, job->cpus, job->gpus, job->nodes, job->measured.step_kb,
        job->requested_kb / KILO);
}

static void describe_rejection(void *found, uint64_t line, const char *id, const char *reason)
{
    (void)id;
    buffer_separate(found, "; ");
    buffer_format(found, "line %" PRIu64 ": %.18s", line, reason);
}

/* Feeds one byte at a time, as a pipe may. */
static void expect_with(const char *columns, const char *input, const char *expected)
{
    struct buffer found = {0};
    struct job_sink sink = {describe_job, describe_rejection, &found};
    struct sacct_options options = {.columns = columns};
    struct sacct_reader *reader = sacct_reader_new(&options, &sink);
    struct error error = {""};
    for (const char *next = input; *next != '\0' && error.message[0] == '\0'; next++)
        sacct_reader_feed(reader, next, 1, &error);
    if (error.message[0] == '\0')
        sacct_reader_finish(reader, &error);
    assert_string_equal(error.message, "");
    assert_string_equal(buffer_text(&found), expected);
    sacct_reader_free(reader);
    buffer_free(&found);
}

static void expect(const char *input, const char *expected)
{
    expect_with(NULL, input, expected);
}

static void every_spelling_gives_one_result(void **state)
{
    (void)state;
    static const char *const inputs[] = {
        "JobID|Account|State|Elapsed|AllocTRES\n7|chem|COMPLETED|01:00:00|cpu=4,node=2\n",
        "alloctres|ELAPSEDRAW|state|account|jobidraw|\r\ncpu=4,node=2|3600|COMPLETED|chem|7|\r\n",
        ("Jobs of July\n\nJobID;Account;State;Elapsed;NCPUS;NNodes\n;;;;;\n"
         "7; chem ;Completed;1:00:00;4;2"),
        "JobID,Account,State,Elapsed,AllocTRES\n7,chem,COMPLETED,01:00:00,cpu=4,node=2\n",
        ("\"JobID\",\"Account\",\"State\",\"Elapsed\",\"AllocTRES\"\n"
         "\"7\",\"chem\",\"COMPLETED\",\"01:00:00\",\"cpu=4,node=2\"\n"),
        ("JobID\tAccount\tStart\tEnd\tReqTRES\n"
         "7\tchem\t2026-07-01T10:00:00\t2026-07-01T11:00:00\tcpu=4,node=2\n"),
        ("JobID|#JobName|#Account|#State|#Elapsed|#AllocTRES\n"
         "7|#a|b|#chem|#COMPLETED|#01:00:00|#cpu=4,node=2\n"),
        ("JobID  JobName Account      State  Elapsed NCPUS NNodes \n"
         "----- -------- ------- ---------- -------- ----- ------ \n"
         "7     my own +    chem  COMPLETED 01:00:00     4      2\n"),
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        expect(inputs[i], "7 chem COMPLETED 3600s 4c 0g 2n rss=0 req=0");
}

static void free_text_may_hold_delimiters_and_line_breaks(void **state)
{
    (void)state;
    expect("JobID|JobName|Account|State|Constraints|Elapsed|NCPUS|SubmitLine\n"
           "1|a|b|c|chem|COMPLETED|[x|y]|00:01:00|1|sbatch --wrap 'ls | wc'\n"
           "2|two\n\n3\nlines|bio|COMPLETED||00:02:00|2|sbatch --wrap 'echo\n"
           "more | wc\n"
           "17'\n"
           "3|x|chem|FAILED||00:03:00|3|\n",
           "1 chem COMPLETED 60s 1c 0g 0n rss=0 req=0; 2 bio COMPLETED 120s 2c 0g 0n rss=0 req=0; "
           "3 chem FAILED 180s 3c 0g 0n rss=0 req=0");
}

static void an_ambiguous_row_is_not_guessed(void **state)
{
    (void)state;
    expect("JobID|Elapsed|JobName|NCPUS|Comment\n1|00:01:00|a|8|4|b\n",
           "line 2: text in it has the");
}

static void steps_give_the_largest_whole_memory(void **state)
{
    (void)state;
    expect("JobID|Elapsed|NCPUS|MaxRSS|NTasks\n"
           "5_1|2-00:00:01|8||\n5_1.batch|01:00|8|1.50G|1\n5_1.0|01:00|8|500M|4\n"
           "5_10|01:00|2K||\n5_10.0|01:00|1|2048|\n"
           "9+1|01:00|1||\n9+1.extern|01:00|1|0|1\n9+0.0|01:00|1|1K|1\n",
           "5_1  COMPLETED 172801s 8c 0g 0n rss=2048000 req=0; "
           "5_10  COMPLETED 60s 2048c 0g 0n rss=2 req=0; line 9: it is a step, and ; "
           "9+1  COMPLETED 60s 1c 0g 0n rss=0 req=0");
}

static void requested_memory_is_for_the_whole_job(void **state)
{
    (void)state;
    expect_with(
        "JobID,Elapsed,NCPUS,NNodes,ReqMem,Partition",
        "1|01:00|8|2|4Gn|p\n2|01:00|8|2|500Mc\n3|01:00|8|2|0n\n4|01:00|8|2|0?\n5|01:00|8|2|3G\n",
        "1  COMPLETED 60s 8c 0g 2n rss=0 req=8192; 2  COMPLETED 60s 8c 0g 2n rss=0 req=4000; "
        "3  COMPLETED 60s 8c 0g 2n rss=0 req=0; 4  COMPLETED 60s 8c 0g 2n rss=0 req=0; "
        "5  COMPLETED 60s 8c 0g 2n rss=0 req=3072");
}

static void gpus_are_counted_once(void **state)
{
    (void)state;
    static const char *const cells[] = {
        "gres/gpu:a100=4,gres/gpu=4||",
        "gres/gpu:a100=3,gres/gpu:t4=1,gres/gpumem=80G||",
        "|gpu:v100:4|gpu:2",
        "|7696487:4|",
        "||nic:1,gpu:4",
        "||PER_NODE:gpu:2",
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        expect_with("JobID,Elapsed,NCPUS,NNodes,AllocTRES,AllocGRES,ReqGRES",
                    text_short("1|01:00|1|2|%s\n", cells[i]).text,
                    "1  COMPLETED 60s 1c 4g 2n rss=0 req=0");
}

static void each_run_counts_once_in_joined_exports(void **state)
{
    (void)state;
    expect("JobID|State|Start|Elapsed|NCPUS\n"
           "1|REQUEUED|2026-07-01T10:00:00|01:00|1\n1|RUNNING|2026-07-01T11:00:00|01:00|1\n"
           "NCPUS|JobID|State|Start|Elapsed\n"
           "1|1|REQUEUED|2026-07-01T10:00:00|01:00\n1|1|COMPLETED|2026-07-01T11:00:00|01:00\n"
           "1|2_[1-9]|CANCELLED by 0|None|00:00\n",
           "1  REQUEUED 60s 1c 0g 0n rss=0 req=0; 1  RUNNING 0s 0c 0g 0n rss=0 req=0; "
           "line 5: it repeats an earl; 1  COMPLETED 60s 1c 0g 0n rss=0 req=0; "
           "2_[1-9]  unstarted 0s 0c 0g 0n rss=0 req=0");
}

static void a_cut_cell_is_read_only_if_it_is_certain(void **state)
{
    (void)state;
    expect("JobID      State  Elapsed AllocTRES\n"
           "----- ---------- -------- ---------\n"
           "1     OUT_OF_ME+ 00:01:00     cpu=1\n"
           "1.ba+ CANCELLED+ 00:01:00 billing=+\n"
           "2      COMPLETED 00:01:00 cpu=1,gr+\n"
           "3      COMPLETED 1-00:00+     cpu=1\n"
           "4_12+  COMPLETED 00:01:00     cpu=1\n",
           "1  OUT_OF_MEMORY 60s 1c 0g 0n rss=0 req=0; line 5: AllocTRES is cut s; "
           "line 6: Elapsed is cut sho; line 7: JobID is cut short");
}

#define FIXED_HEADER                                        \
    "     User JobID           Elapsed      NCPUS NNodes\n" \
    "--------- ------------ ---------- ---------- ------\n"

static void a_misaligned_row_is_named_and_not_read(void **state)
{
    (void)state;
    static const char *const rows[] = {
        "     ben 8800102        01:00:00        128      2",
        "       ben 8800102        01:00:00        128      2",
        "ben 8800102        01:00:00        128      2",
        "benjamin-long 8800102        01:00:00        128      2",
        "      ben 8800102        01:00:00            4      2",
        "      ben 8800102        01:00:00 12345678901      2",
        "      ben 8800102        01:00:00        12",
        "      ben 8800102        01:00:00        128      2 7",
        "      ben\t8800102\t01:00:00\t128\t2",
        "     j\u00f6rg 8800102        01:00:00        128      2",
        "     \u5c71\u7530 8800102        01:00:00        128      2",
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *input = memory_format(FIXED_HEADER "%s\n", rows[i]);
        expect(input, "line 3: it is misaligned w");
        free(input);
    }
    /* sacct pads by bytes. */
    expect(FIXED_HEADER "   \u5c71\u7530 8800102        01:00:00        128      2 \n",
           "8800102  COMPLETED 3600s 128c 0g 2n rss=0 req=0");
}

static void a_job_is_not_priced_without_its_misaligned_step(void **state)
{
    (void)state;
    expect(FIXED_HEADER "      ana 7              01:00:00          4      1\n"
                        "         7.batch        01:00:00          4      1\n"
                        "      ana 8              01:00:00          4      1\n"
                        "         18.0           01:00:00          4      1\n",
           "line 4: it is misaligned w; line 6: it is misaligned w; "
           "8  COMPLETED 3600s 4c 0g 1n rss=0 req=0");
}

static void a_pasted_table_keeps_its_columns(void **state)
{
    (void)state;
    static const char *const inputs[] = {
        ("State JobID  Elapsed NCPUS\n"
         "---------- ----- -------- -----\n"
         "    FAILED 7     01:00:00     4\n"),
        ("         State JobID  Elapsed NCPUS\n"
         "    ---------- ----- -------- -----\n"
         "        FAILED 7     01:00:00     4\n"),
    };
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        expect(inputs[i], "7  FAILED 3600s 4c 0g 0n rss=0 req=0");
}

static void remarks_may_stand_before_and_between_rows(void **state)
{
    (void)state;
    static const char *const remarks[] = {
        "# export for the March review",
        "#700|COMPLETED|01:00:00|4",
        "  # JobID|State|Elapsed|NCPUS",
        "Jobs of March 2026, chemistry",
        "March 2026,,,",
        "Columns: JobID,State,Elapsed,NCPUS",
        "==========",
        "   ",
        "[ana@login1 ~]$ sacct -nP -S 2026-03-01 -E 2026-04-01 -j 1,2 -o JobID,State | tee a",
        "ana@login1:~$ ",
    };
    static const char *const rows[][2] = {
        {"701|COMPLETED|01:00:00|4", "702|COMPLETED|01:00:00|4"},
        {"701,COMPLETED,01:00:00,4", "702,COMPLETED,01:00:00,4"},
        {"701           COMPLETED   01:00:00          4 ",
         "702           COMPLETED   01:00:00          4"},
    };
    for (size_t i = 0; i < COUNT_OF(remarks) * COUNT_OF(rows); i++) {
        const char *remark = remarks[i / COUNT_OF(rows)];
        const char *const *pair = rows[i % COUNT_OF(rows)];
        char *input = memory_format("%s\n%s\n%s\n%s\n%s", remark, pair[0], remark, pair[1], remark);
        expect_with("JobID,State,Elapsed,NCPUS", input,
                    "701  COMPLETED 3600s 4c 0g 0n rss=0 req=0; "
                    "702  COMPLETED 3600s 4c 0g 0n rss=0 req=0");
        free(input);
    }
}

static void a_damaged_row_is_no_remark(void **state)
{
    (void)state;
    static const char *const lines[] = {"700|COMPL", "700", "700 COMPLETED 01:00:00 4",
                                        "sacct: error: Connection refused"};
    expect_with("Account,JobID,Elapsed,NCPUS", "#hash|7|01:00|4\n",
                "7 #hash COMPLETED 60s 4c 0g 0n rss=0 req=0");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char *input = memory_format("%s\n701|COMPLETED|01:00:00|4\n%s\n", lines[i], lines[i]);
        expect_with("JobID,State,Elapsed,NCPUS", input,
                    "line 1: it has no delimite; line 3: it has too few cel; "
                    "701  COMPLETED 3600s 4c 0g 0n rss=0 req=0");
        free(input);
    }
}

static void a_short_row_of_a_job_named_sacct_is_no_remark(void **state)
{
    (void)state;
    expect("JobName|JobID|State|Elapsed|NCPUS|Account\n"
           "sacct -a|701|COMPLETED|01:00:00|4|chem\n"
           "sacct report|702|COMPLETED\n",
           "line 3: it has too few cel; 701 chem COMPLETED 3600s 4c 0g 0n rss=0 req=0");
}

static void without_a_state_the_end_tells_a_running_job(void **state)
{
    (void)state;
    expect("JobID|Start|End|Elapsed|NCPUS\n1|2026-07-01T10:00:00|Unknown|01:00|1\n",
           "1  RUNNING 0s 0c 0g 0n rss=0 req=0");
}

/* 0xFC differs from '|' in its top bit alone. */
static void cells_are_found_at_every_offset(void **state)
{
    (void)state;
    struct buffer name = {0};
    for (; name.length < 140; buffer_add_text(&name, name.length % 2 == 0 ? "\xfc" : "}")) {
        char *input = memory_format("JobID|Partition|Account|Elapsed|NCPUS\n7|%s|a|01:00|4\n",
                                    buffer_text(&name));
        expect(input, "7 a COMPLETED 60s 4c 0g 0n rss=0 req=0");
        free(input);
    }
    buffer_free(&name);
}

static void a_duration_is_checked_in_every_place(void **state)
{
    (void)state;
    uint64_t seconds = 0;
    assert_true(span_to_seconds(span_of("99:58:57"), &seconds));
    assert_int_equal(seconds, 99 * 3600 + 58 * 60 + 57);
    static const char *const bad[] = {"x1:02:03", "0x:02:03", "01:x2:03", "01:0/:03",
                                      "01:02:0:", "01:60:03", "01:02:60", "01.02:03"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(span_to_seconds(span_of(bad[i]), &seconds));
}

static void seen_runs_survive_growth(void **state)
{
    (void)state;
    struct seen_runs seen = {0};
    for (int pass = 0; pass < 2; pass++)
        for (int job = 0; job < 20000; job++) {
            uint64_t key = seen_key(span_of(text_short("%d", job).text), span_of("now"), 1);
            assert_int_equal(seen_add(&seen, key), pass == 0);
        }
    seen_free(&seen);
}

static void a_large_array_is_spread_over_shards(void **state)
{
    (void)state;
    uint64_t first = seen_key(span_of("7_1"), span_of("now"), 1);
    uint64_t later = seen_key(span_of("7_100000"), span_of("now"), 1);
    assert_int_not_equal(first >> (64 - SEEN_SHARD_BITS), later >> (64 - SEEN_SHARD_BITS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_one_result),
        cmocka_unit_test(free_text_may_hold_delimiters_and_line_breaks),
        cmocka_unit_test(an_ambiguous_row_is_not_guessed),
        cmocka_unit_test(steps_give_the_largest_whole_memory),
        cmocka_unit_test(requested_memory_is_for_the_whole_job),
        cmocka_unit_test(gpus_are_counted_once),
        cmocka_unit_test(each_run_counts_once_in_joined_exports),
        cmocka_unit_test(a_cut_cell_is_read_only_if_it_is_certain),
        cmocka_unit_test(a_misaligned_row_is_named_and_not_read),
        cmocka_unit_test(a_job_is_not_priced_without_its_misaligned_step),
        cmocka_unit_test(a_pasted_table_keeps_its_columns),
        cmocka_unit_test(remarks_may_stand_before_and_between_rows),
        cmocka_unit_test(a_damaged_row_is_no_remark),
        cmocka_unit_test(a_short_row_of_a_job_named_sacct_is_no_remark),
        cmocka_unit_test(without_a_state_the_end_tells_a_running_job),
        cmocka_unit_test(cells_are_found_at_every_offset),
        cmocka_unit_test(a_duration_is_checked_in_every_place),
        cmocka_unit_test(seen_runs_survive_growth),
        cmocka_unit_test(a_large_array_is_spread_over_shards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
