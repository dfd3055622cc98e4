#include "ui/terminal/theme_search.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define SUFFIX ".theme"

struct shelved_theme {
    const char *name;
    const char *path;
};

struct shelf {
    struct shelved_theme *themes;
    size_t count;
    struct arena arena;
};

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

static size_t shelf_position(const struct shelf *shelf, const char *name)
{
    size_t position = 0;
    while (position < shelf->count && !text_equal_caseless(shelf->themes[position].name, name))
        position++;
    return position;
}

static void shelf_add_folder(struct shelf *shelf, const char *folder)
{
    struct dirent **files = NULL;
    int count = folder ? scandir(folder, &files, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        const char *file = files[i]->d_name;
        const char *name = name_of(file, &shelf->arena);
        if (has_suffix(file) && shelf_position(shelf, name) == shelf->count)
            *APPEND(shelf->themes, shelf->count) =
                (struct shelved_theme){name, arena_format(&shelf->arena, "%s/%s", folder, file)};
        free(files[i]);
    }
    free((void *)files);
}

static struct shelf shelf_open(void)
{
    struct shelf shelf = {0};
    char *folders[] = {file_user_config_path("budgettop/themes"), file_data_path("themes"),
                       file_user_config_path("btop/themes")};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        shelf_add_folder(&shelf, folders[i]);
        free(folders[i]);
    }
    shelf_add_folder(&shelf, "/usr/local/share/btop/themes");
    shelf_add_folder(&shelf, "/usr/share/btop/themes");
    return shelf;
}

static void shelf_close(struct shelf *shelf)
{
    free(shelf->themes);
    arena_free(&shelf->arena);
}

static enum status load_file(struct shelved_theme file, struct theme *theme, struct error *error)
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

static enum status refuse_name(const struct shelf *shelf, const char *name, struct error *error)
{
    struct buffer names = {0};
    for (size_t i = 0; i < shelf->count; i++) {
        buffer_separate(&names, ", ");
        buffer_add_text(&names, shelf->themes[i].name);
    }
    error_format(error, "there is no theme \"%s\"; found: %s", name,
                 names.length > 0 ? buffer_text(&names) : "default");
    buffer_free(&names);
    return STATUS_FAILED;
}

enum status theme_load(const char *name, struct theme *theme, struct error *error)
{
    struct shelf shelf = shelf_open();
    size_t position = shelf_position(&shelf, name);
    enum status status = STATUS_OK;
    if (strchr(name, '/') || has_suffix(name))
        status = load_file((struct shelved_theme){name_of(name, &shelf.arena), name}, theme, error);
    else if (position < shelf.count)
        status = load_file(shelf.themes[position], theme, error);
    else if (text_equal_caseless(name, "default"))
        theme_set_default(theme);
    else
        status = refuse_name(&shelf, name, error);
    shelf_close(&shelf);
    return status;
}

void theme_load_next(struct theme *theme)
{
    struct shelf shelf = shelf_open();
    size_t position = shelf_position(&shelf, theme->name);
    size_t next = position < shelf.count ? position + 1 : 0;
    struct error unreadable;
    for (size_t i = 0; i < shelf.count; i++) {
        if (load_file(shelf.themes[(next + i) % shelf.count], theme, &unreadable) == STATUS_OK)
            break;
    }
    shelf_close(&shelf);
}
