#include "ui/terminal/theme_search.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

#define SUFFIX ".theme"

struct theme_file {
    const char *name;
    const char *path;
};

struct theme_files {
    struct theme_file *items;
    size_t count;
    struct arena arena;
};

/* Between theme_list_load and theme_list_free. */
static struct theme *cycle;
static size_t cycle_count;

static bool has_suffix(const char *name)
{
    size_t length = strlen(name);
    return length > strlen(SUFFIX) && text_equal(name + length - strlen(SUFFIX), SUFFIX);
}

static const char *name_of(const char *path, struct arena *arena)
{
    const char *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path;
    size_t length = strlen(file) - (has_suffix(file) ? strlen(SUFFIX) : 0);
    return arena_format(arena, "%.*s", (int)length, file);
}

/* `files->count` if there is none of that name. */
static size_t find_file(const struct theme_files *files, const char *name)
{
    size_t position = 0;
    while (position < files->count && !text_equal_caseless(files->items[position].name, name))
        position++;
    return position;
}

static void add_folder(struct theme_files *files, const char *folder)
{
    struct dirent **entries = NULL;
    int count = folder ? scandir(folder, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        const char *name = name_of(file, &files->arena);
        if (has_suffix(file) && find_file(files, name) == files->count)
            *APPEND(files->items, files->count) =
                (struct theme_file){name, arena_format(&files->arena, "%s/%s", folder, file)};
        free(entries[i]);
    }
    free((void *)entries);
}

static struct theme_files list_files(void)
{
    struct theme_files files = {0};
    char *folders[] = {file_user_config_path("budgettop/themes"), file_data_path("themes"),
                       file_user_config_path("btop/themes")};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        add_folder(&files, folders[i]);
        free(folders[i]);
    }
    add_folder(&files, "/usr/local/share/btop/themes");
    add_folder(&files, "/usr/share/btop/themes");
    return files;
}

static void free_files(struct theme_files *files)
{
    free(files->items);
    arena_free(&files->arena);
}

static enum status load_file(struct theme_file file, struct theme *theme, struct error *error)
{
    struct buffer content = {0};
    struct theme loaded;
    enum status status = file_read_text(file.path, THEME_MAX_BYTES, &content, error);
    if (status == STATUS_OK && theme_parse(buffer_text(&content), &loaded, error) != STATUS_OK)
        status = fail_within(error, "%s", file.path);
    buffer_free(&content);
    if (status == STATUS_OK) {
        *theme = loaded;
        (void)snprintf(theme->name, sizeof theme->name, "%s", file.name);
    }
    return status;
}

static enum status fail_unknown_theme(const struct theme_files *files, const char *name,
                                      struct error *error)
{
    struct buffer names = {0};
    for (size_t i = 0; i < files->count; i++) {
        buffer_separate(&names, ", ");
        buffer_add_text(&names, files->items[i].name);
    }
    error_format(error, "there is no theme \"%s\"; found: %s", name,
                 names.length > 0 ? buffer_text(&names) : "default");
    buffer_free(&names);
    return STATUS_FAILED;
}

enum status theme_load(const char *name, struct theme *theme, struct error *error)
{
    struct theme_files files = list_files();
    size_t position = find_file(&files, name);
    enum status status = STATUS_OK;
    if (strchr(name, '/') || has_suffix(name))
        status = load_file((struct theme_file){name_of(name, &files.arena), name}, theme, error);
    else if (position < files.count)
        status = load_file(files.items[position], theme, error);
    else if (text_equal_caseless(name, "default"))
        theme_set_default(theme);
    else
        status = fail_unknown_theme(&files, name, error);
    free_files(&files);
    return status;
}

void theme_list_load(void)
{
    struct theme_files files = list_files();
    struct error ignored;
    struct stat facts;
    cycle = memory_new(files.count + 1, sizeof *cycle);
    for (size_t i = 0; i < files.count; i++) {
        /* Opening a named pipe would keep the console from starting. */
        if (stat(files.items[i].path, &facts) == 0 && S_ISREG(facts.st_mode) &&
            load_file(files.items[i], &cycle[cycle_count], &ignored) == STATUS_OK)
            cycle_count++;
    }
    free_files(&files);
}

void theme_list_free(void)
{
    free(cycle);
    cycle = NULL;
    cycle_count = 0;
}

void theme_switch_to_next(struct theme *theme)
{
    size_t next = 0;
    for (size_t i = 0; i + 1 < cycle_count; i++)
        if (text_equal_caseless(cycle[i].name, theme->name))
            next = i + 1;
    if (cycle_count > 0)
        *theme = cycle[next];
}
