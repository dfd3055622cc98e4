#include "rules/billing/request.h"

#include "base/clock.h"
#include "base/counts.h"
#include "rules/billing/tres_sum.h"

void request_remark(struct job_request *request, struct remarks *remarks, const char *text)
{
    for (size_t i = 0; i < remarks->count; i++) {
        if (text_equal(remarks->items[i], text))
            return;
    }
    if (remarks->count < COUNT_OF(remarks->items))
        remarks->items[remarks->count++] = arena_text(&request->arena, text);
}

struct tres_list request_all_gres(const struct job_request *request, struct arena *arena)
{
    const struct tres_list lists[] = {request->gres, request->gpus, request->gpus_per_node,
                                      request->gpus_per_socket, request->gres_per_task};
    struct tres_sum all = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        tres_sum_add_list(&all, lists[i], 1);
    return tres_sum_list(&all);
}

bool request_names_gpu_type(const struct job_request *request)
{
    struct arena arena = {0};
    const struct tres_list all = request_all_gres(request, &arena);
    bool is_named = false;
    for (size_t i = 0; i < all.count; i++)
        is_named |= tres_is_type_of(all.items[i].tres, TRES_GPU);
    arena_free(&arena);
    return is_named;
}

/* --tres-per-task is another way to write -c and --gpus-per-task. */
static enum status merge_per_task(struct job_request *request, struct error *error)
{
    const uint64_t cpus = request->cpus_per_task_as_tres;
    const uint64_t gpus = tres_list_count(request->gres_per_task, TRES_GPU);
    if (cpus > 0 && request->cpus_per_task > 0)
        return fail(error, "--tres-per-task and --cpus-per-task both give CPUs");
    if (gpus > 0 && request->gpus_per_task.count > 0)
        return fail(error, "--tres-per-task and --gpus-per-task both give GPUs");
    request->cpus_per_task = first_set(request->cpus_per_task, cpus);
    struct tres_sum gres = {.arena = &request->arena};
    tres_sum_add_list(&gres, request->gres_per_task, 1);
    tres_sum_add_list(&gres, request->gpus_per_task, 1);
    request->gres_per_task = tres_sum_list(&gres);
    return STATUS_OK;
}

static bool lacks_task_count(const struct job_request *request)
{
    return request->gres_per_task.count > 0 && request->tasks == 0 && request->min_nodes == 0 &&
           !request->node_list && request->gpus.count == 0;
}

/* Why every release of Slurm refuses these options together; NULL if not all do. */
static const char *conflict_of(const struct job_request *request, bool has_gpus)
{
    if (request->cpus_per_task > 0 && request->cpus_per_gpu > 0)
        return "--cpus-per-task and --cpus-per-gpu exclude one another";
    if (request->tasks_per_gpu > 0 &&
        (request->tasks_per_node > 0 || request->gpus_per_socket.count > 0 ||
         request->gres_per_task.count > 0))
        return "--ntasks-per-gpu excludes --ntasks-per-node, --gpus-per-socket and --gpus-per-task";
    if (request->tasks_per_gpu > 0 && !has_gpus)
        return "--ntasks-per-gpu needs GPUs or --ntasks";
    if (request->gpus_per_socket.count > 0 && request->sockets_per_node == 0)
        return "--gpus-per-socket needs --sockets-per-node";
    if (lacks_task_count(request) && request->tasks_per_node == 0)
        return "GPUs for each task need --ntasks, --nodes or --gpus";
    if (request->memory.basis == MEMORY_PER_GPU && !has_gpus)
        return "--mem-per-gpu needs GPUs";
    if (request->time_minutes > 0 && request->time_min_minutes != UNLIMITED &&
        request->time_min_minutes > request->time_minutes)
        return "--time-min is longer than --time";
    return NULL;
}

static void remark_on_pairs(struct job_request *request, bool has_gpus)
{
    const uint64_t gres_gpus = tres_list_count(request->gres, TRES_GPU);
    const uint64_t node_gpus = tres_list_count(request->gpus_per_node, TRES_GPU);
    if (gres_gpus > 0 && node_gpus > 0)
        request_remark(
            request, gres_gpus == node_gpus ? &request->warnings : &request->unpriced,
            "--gres=gpu and --gpus-per-node both give GPUs, which newer releases refuse");
    const uint64_t task_gpus = tres_list_count(request->gres_per_task, TRES_GPU);
    const uint64_t per_node = larger(gres_gpus, node_gpus);
    const uint64_t needed = task_gpus * first_set(request->tasks_per_node, request->tasks);
    if (per_node > 0 && needed % per_node != 0)
        request_remark(request, &request->unpriced,
                       "the GPUs for each node and those for each task do not agree");
    if (request->is_exclusive && request->oversubscribes)
        request_remark(request, &request->unpriced,
                       "--exclusive and --oversubscribe conflict, which newer releases refuse");
    if (request->tasks_per_socket > 0 && request->tasks == 0 && request->tasks_per_node == 0)
        request_remark(request, &request->unpriced,
                       "--ntasks-per-socket without --ntasks leaves the number of tasks open");
    if (lacks_task_count(request))
        request_remark(
            request, &request->warnings,
            "newer releases refuse GPUs for each task without --ntasks, --nodes or --gpus");
    if (request->cpus_per_gpu > 0 && !has_gpus)
        request_remark(request, &request->warnings,
                       "newer releases refuse --cpus-per-gpu in a job without GPUs");
    if (request->threads_per_core > 0 && request->tasks_per_core > request->threads_per_core)
        request_remark(request, &request->warnings,
                       "newer releases refuse more --ntasks-per-core than --threads-per-core");
}

static void apply_implications(struct job_request *request)
{
    if (request->memory.mb == 0 && request->memory.basis == MEMORY_PER_CPU)
        request->memory.basis = MEMORY_PER_NODE;
    if (request->memory.mb == 0 && request->memory.basis == MEMORY_PER_GPU)
        request->memory.basis = MEMORY_DEFAULT;
    /* With -N alone, sbatch asks for a task on each socket, core and thread that is named. */
    const uint64_t named_threads =
        smaller(larger(request->sockets_per_node, 1) * larger(request->cores_per_socket, 1),
                UINT16_MAX) *
        smaller(larger(request->threads_per_core, 1), UINT8_MAX);
    if (named_threads > 1 && request->min_nodes == request->max_nodes && request->tasks == 0 &&
        request->tasks_per_node == 0)
        request->tasks = smaller(request->min_nodes * named_threads, UINT32_MAX);
    /* sbatch drops --hint beside any option that it stands for. */
    if (request->hints_one_thread && request->tasks_per_core == 0 &&
        request->threads_per_core == 0 && request->cores_per_socket == 0 &&
        request->sockets_per_node == 0)
        request->threads_per_core = 1;
    const uint64_t node_gpus = larger(tres_list_count(request->gres, TRES_GPU),
                                      tres_list_count(request->gpus_per_node, TRES_GPU));
    if (request->min_nodes == 0 && node_gpus > 0)
        request->min_nodes = request->max_nodes =
            tres_list_count(request->gpus, TRES_GPU) / node_gpus;
    if (request->uses_min_nodes)
        request->max_nodes = request->min_nodes;
}

enum status request_finish(struct job_request *request, struct error *error)
{
    if (merge_per_task(request, error) != STATUS_OK)
        return STATUS_FAILED;
    const bool has_gpus =
        tres_list_count(request_all_gres(request, &request->arena), TRES_GPU) > 0 ||
        (request->tasks_per_gpu > 0 && request->tasks > 0);
    const char *conflict = conflict_of(request, has_gpus);
    if (conflict)
        return fail(error, "%s", conflict);
    remark_on_pairs(request, has_gpus);
    apply_implications(request);
    return STATUS_OK;
}

bool request_parse_time(const char *text, uint64_t *minutes)
{
    int64_t seconds = 0;
    if (!text_list_has("infinite,unlimited,-1", text) && !duration_parse(text, &seconds))
        return false;
    *minutes = seconds > 0 ? (uint64_t)((seconds - 1) / MINUTE_SECONDS + 1) : UNLIMITED;
    return true;
}

void request_free(struct job_request *request)
{
    arena_free(&request->arena);
    *request = (struct job_request){0};
}
