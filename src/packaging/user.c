/* A user's C program, which `make installcheck` builds against the installed library. */
#include <scanlab.h> /* first, to show that it needs no other header */

#include <stdio.h>

int main(void)
{
    sl_error err = {SL_OK, "the row that was written did not come back"};
    sl_server *server = NULL;
    sl_result *row = NULL;
    sl_scan *scan = sl_scan_new();
    sl_schema *schema = sl_schema_new("orders");
    sl_schema_add_family(schema, "f");
    sl_schema_set(schema, "f", "COMPRESSION", "SNAPPY");

    bool right = sl_server_open(NULL, &server, &err) == SL_OK &&
                 sl_create_table(server, schema, &err) == SL_OK &&
                 sl_put(server, "orders", "order-1", "f:status", "PAID", &err) == SL_OK &&
                 sl_flush(server, "orders", &err) == SL_OK &&
                 sl_get(server, "orders", sl_text("order-1"), scan, &row, &err) == SL_OK &&
                 sl_bytes_equal(sl_cell_value(sl_result_cell(row, 0)), sl_text("PAID"));
    if (!right)
        fprintf(stderr, "%s\n", err.message);

    sl_result_free(row);
    sl_schema_free(schema);
    sl_scan_free(scan);
    sl_server_close(server);
    return !right;
}
