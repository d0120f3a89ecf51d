/* The operations that make regions and tables share store files, and what must hold after each. */
#ifndef TESTS_DURABILITY_SHARING_H
#define TESTS_DURABILITY_SHARING_H

#include "tests/durability/workload.h"

/* Each list holds JSON steps with ' for ", and ends at NULL. */
typedef struct sharing_case {
    const char *name;
    const char *before[6]; /* after the table "t" has been filled */
    const char *step;      /* the one under test */
} sharing_case;

/* Up to one without a name. */
extern const sharing_case sharing_cases[];

/* Asserts nothing, so that a child process can call it. */
sl_status run_quoted(sl_server *server, sl_error *err, const char *format, ...) SL_PRINTF(3, 4);

/* Makes "t", with two families and the rows r00000000 up to `rows` in three files each, and a few unflushed
 * cells. Then takes the case's steps `before`. */
void prepare_case(sl_server *server, const sharing_case *which, int rows);

/* As cells_of(). Another server reads them from the directory, by HBase's layout. */
const char *cells_in_snapshot(sandbox *box, const char *name);

/* Every table's name, regions and cells, every snapshot's name, and the cells of those that the server took.
 * Free the text. */
char *contents_of(sandbox *box, sl_server *server);

#endif
