#include "recording/lessons.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define SUFFIX ".jsonl"

char *lessons_find(const char *name)
{
    char *in_data = memory_format("lessons/%s" SUFFIX, name);
    char *path = strchr(name, '/') ? NULL : file_data_path(in_data);

    free(in_data);
    return path;
}

static int is_lesson(const struct dirent *file)
{
    const char *suffix = strrchr(file->d_name, '.');

    return suffix && text_equal(suffix, SUFFIX);
}

static enum status visit_lesson(const char *folder, char *file_name, lesson_visitor visit,
                                void *context, struct error *error)
{
    char *path = memory_format("%s/%s", folder, file_name);
    struct recording *lesson = NULL;
    const enum status status = recording_open(path, &lesson, error);

    file_name[strlen(file_name) - strlen(SUFFIX)] = '\0';
    if (status == STATUS_OK)
        visit(context, file_name, lesson);
    recording_free(lesson);
    free(path);
    return status;
}

enum status lessons_each(lesson_visitor visit, void *context, struct error *error)
{
    char *folder = file_data_path("lessons");

    if (!folder)
        return fail(error, "the lessons are not installed: make install puts them in place");

    struct dirent **files = NULL;
    const int count = scandir(folder, &files, is_lesson, alphasort);
    enum status status = STATUS_OK;

    if (count <= 0)
        status = fail(error, "there are no lessons in %s", folder);
    for (int i = 0; i < count; i++) {
        if (status == STATUS_OK)
            status = visit_lesson(folder, files[i]->d_name, visit, context, error);
        free(files[i]);
    }
    free((void *)files);
    free(folder);
    return status;
}

enum status lessons_open_file_or_lesson(const char *name, struct recording **recording,
                                        struct error *error)
{
    char *path = access(name, F_OK) == 0 ? NULL : lessons_find(name);
    const enum status status = recording_open(path ? path : name, recording, error);

    free(path);
    return status;
}

const char *lesson_title(const struct recording *lesson)
{
    for (size_t i = 0; i < lesson->record_count; i++)
        if (lesson->records[i].kind == RECORD_CAPTION)
            return lesson->records[i].name;
    return "";
}
