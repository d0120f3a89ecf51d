/* Stands in for ncurses, and its database, under libedit. Every terminal but a dumb one is taken to be ANSI.
 */
#ifndef SRC_PACKAGING_PORTABLE_TERMCAP_H
#define SRC_PACKAGING_PORTABLE_TERMCAP_H

#include <string.h>

#define tgetent(buffer, terminal) (strcmp(terminal, "dumb") != 0)
#define tgetflag(name) (strstr("am xn", name) != NULL)
#define tgetnum(name) (-1)              /* libedit asks the terminal for its size */
#define tgoto(text, column, row) (text) /* no capability below takes a number */

static inline char *tgetstr(const char *name, char **area)
{
    (void)area;
    static char *const known[][2] = {{"bl", "\a"},    {"cd", "\33[J"}, {"ce", "\33[K"}, {"cl", "\33[H\33[2J"},
                                     {"nd", "\33[C"}, {"up", "\33[A"}, {"kD", "\33[3~"}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(name, known[i][0]) == 0)
            return known[i][1];
    return NULL;
}

static inline int tputs(const char *text, int lines, int (*put)(int))
{
    (void)lines;
    while (*text)
        put(*text++);
    return 0;
}

#endif
