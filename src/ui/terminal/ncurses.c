#include "ui/terminal/ncurses.h"

#include "base/library.h"

struct ncurses ncurses;

enum status ncurses_load(struct error *error)
{
#define ENTRY(name) {#name, (void *)&ncurses.name},
    static const struct library_function functions[] = {NCURSES_FUNCTIONS(ENTRY){0}};
    static struct library library = {"libncursesw.so.6", "the console", functions, false};
    return library_load(&library, error);
}
