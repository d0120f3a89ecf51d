// A user's C++ program, which `make installcheck` builds against the installed library. It calls into each of
// the headers that the installed one is made of.
#include <scanlab.h> // first, to show that it needs no other header

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace
{

sl_error err;

void check(sl_status status)
{
    if (status != SL_OK) {
        std::fprintf(stderr, "%s: %s\n", sl_status_name(status), err.message);
        std::exit(1);
    }
}

template <typename T> std::unique_ptr<T, void (*)(T *)> own(T *object, void (*release)(T *))
{
    return {object, release};
}

} // namespace

int main()
{
    sl_server *server;
    check(sl_server_open(nullptr, &server, &err));
    auto open_server = own(server, sl_server_close);
    auto schema = own(sl_schema_new("orders"), sl_schema_free);
    sl_schema_add_family(schema.get(), "f");
    check(sl_create_table(server, schema.get(), &err));
    check(sl_put(server, "orders", "order-1", "f:card", "4111", &err));

    sl_custom_filter mask{};
    mask.size = sizeof mask;
    mask.transform = [](sl_filter_call *call, const sl_cell *) {
        sl_filter_call_set_value(call, sl_text("****"));
    };
    check(sl_register_filter(server, "MaskFilter", &mask, nullptr, &err));

    auto scan = own(sl_scan_new(), sl_scan_free);
    sl_scan_set_filter(scan.get(), sl_text("MaskFilter()"));
    sl_scanner *scanner;
    check(sl_scanner_open(server, "orders", scan.get(), &scanner, &err));
    auto open_scanner = own(scanner, sl_scanner_close);
    const sl_result *row;
    check(sl_scanner_next(scanner, &row, &err));
    return sl_bytes_equal(sl_cell_value(sl_result_cell(row, 0)), sl_text("****")) ? 0 : 1;
}
