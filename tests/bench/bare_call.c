/* Prints the seconds that libslurm alone takes for account rows or, with an argument, all rows. */
#include <stdio.h>
#include <stdlib.h>

#ifdef HAVE_LIBSLURM
#include <time.h>

#include "source/libslurm/compat.h"

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int count, char **words)
{
    (void)words;
    if (!getenv("SLURM_CONF"))
        return EXIT_FAILURE;
    slurm_init(NULL);
    assoc_mgr_info_request_msg_t request = {
        .flags = ASSOC_MGR_INFO_FLAG_ASSOC | ASSOC_MGR_INFO_FLAG_QOS,
        .user_list = slurm_list_create(NULL),
    };
    char no_one[] = "no one";
    if (count == 1)
        slurm_list_append(request.user_list, no_one);
    assoc_mgr_info_msg_t *reply;
    double began = seconds();
    if (slurm_load_assoc_mgr_info(&request, &reply) != SLURM_SUCCESS)
        return EXIT_FAILURE;
    printf("%f\n", seconds() - began);
    slurm_free_assoc_mgr_info_msg(reply);
    slurm_list_destroy(request.user_list);
    return EXIT_SUCCESS;
}
#else
int main(void)
{
    (void)fputs("this benchmark needs libslurm\n", stderr);
    return EXIT_FAILURE;
}
#endif
