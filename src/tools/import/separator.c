#include "src/tools/import/separator.h"

#include <inttypes.h>

enum {
    RECORDS_SEEN = 20,
};

/* A tie goes to the earlier one, which is less likely to occur in a value. */
static const struct usual {
    uint8_t byte;
    const char *name, *option;
} usual[] = {
    {'\t', "tab", "-Dimporttsv.separator=$'\\t'"},
    {',', "comma", "-Dimporttsv.separator=,"},
    {';', "semicolon", "'-Dimporttsv.separator=;'"},
    {'|', "pipe", "'-Dimporttsv.separator=|'"},
};

typedef struct fit {
    size_t points; /* one for each record that it divides, and one more if into the listed columns */
    size_t fewest; /* the fewest times that it occurs in such a record */
    size_t spaced, unspaced; /* unquoted fields after it, by how they start */
} fit;

/* A mark that a space always follows is more likely to be punctuation within a value. */
static int compare(fit a, fit b)
{
    int order = SL_ORDER(a.points, b.points);
    order = order != 0 ? order : SL_ORDER(b.spaced > 0 && b.unspaced == 0, a.spaced > 0 && a.unspaced == 0);
    return order != 0 ? order : SL_ORDER(a.fewest, b.fewest);
}

static bool quote_opens_after(uint8_t byte, uint8_t separator)
{
    return byte == separator || (byte && strchr("\"\r\n\t,;| ", byte));
}

static fit measure(sl_bytes text, uint8_t separator, size_t columns)
{
    fit found = {0};
    size_t count = 0, records = 0;
    bool quoted = false, after_separator = false;
    uint8_t before = '\n';
    for (size_t i = 0; i <= text.size && records < RECORDS_SEEN; i++) {
        uint8_t byte = i < text.size ? text.data[i] : '\n';
        if (byte == '"')
            quoted = !quoted && quote_opens_after(before, separator);
        if (after_separator && byte != '\n' && byte != '\r' && byte != '"')
            ++*(byte == ' ' ? &found.spaced : &found.unspaced);
        after_separator = !quoted && byte == separator;
        count += after_separator;
        if (i == text.size || (!quoted && (byte == '\n' || byte == '\r'))) {
            records += before != '\n' && before != '\r';
            if (count > 0) {
                found.points += 1 + (count + 1 == columns);
                found.fewest = found.fewest > 0 && found.fewest < count ? found.fewest : count;
            }
            count = 0;
        }
        before = byte;
    }
    return found;
}

sl_status sl_choose_separator(const sl_import_job *job, const sl_lines *lines, sl_import_report *report,
                              sl_separator *out, sl_error *err)
{
    sl_bytes ahead = {lines->text.data, (size_t)(lines->held.data + lines->held.size - lines->text.data)};
    size_t columns = job->columns.list.count;
    const struct usual *best = NULL;
    fit best_fit = {0};
    for (size_t i = 0; i < SL_COUNT_OF(usual); i++) {
        fit found = measure(ahead, usual[i].byte, columns);
        if (compare(found, best_fit) > 0) {
            best = &usual[i];
            best_fit = found;
        }
    }
    *out = (sl_separator){.byte = job->separator ? job->separator : ','};
    if (!best)
        return SL_OK;
    if (!job->separator) {
        /* Where decimals are written with commas, spreadsheets save semicolons. */
        if (best->byte == ',' && compare(measure(ahead, ';', columns), best_fit) == 0)
            return sl_fail(err, SL_IO,
                           "line %" PRId64
                           ": commas and semicolons could both separate these fields: use %s or %s",
                           lines->number, best[0].option, best[1].option);
        *out =
            (sl_separator){best->byte, best->byte != '\t' && best_fit.spaced > 1 && best_fit.unspaced == 0};
        if (out->byte != ',' || out->spaced)
            sl_report_line(report, lines->number, "taken as %s-separated%s", best->name,
                           out->spaced ? ", with spaces around the values" : "");
        return SL_OK;
    }
    fit stated = measure(ahead, job->separator, columns);
    if (job->csv && stated.points == 0)
        return sl_fail(err, SL_IO, "line %" PRId64 ": this looks %s-separated: use %s", lines->number,
                       best->name, best->option);
    if (stated.points < best_fit.points)
        sl_report_line(report, lines->number, "warning: this looks %s-separated: use %s%s", best->name,
                       best->option,
                       job->csv || best->byte == '\t' ? "" : " (with --csv if a spreadsheet saved it)");
    return SL_OK;
}
