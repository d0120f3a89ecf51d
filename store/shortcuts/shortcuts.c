#include "store/shortcuts/shortcuts.h"

const sl_shortcuts sl_all_shortcuts = {
    .narrow_files = sl_narrow_files,
    .narrow_keys = sl_narrow_keys,
    .allows_runs = sl_allows_runs,
    .include_cells = sl_include_cells,
    .pass_cells = sl_pass_cells,
};
