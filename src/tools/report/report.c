#include "src/tools/report/report.h"

#include "src/tools/output/save.h"
#include "src/tools/report/page.h"
#include "src/tools/report/steps.h"
#include "src/tools/report/tables.h"

/* Steps before the first start are a run too. There is always at least one. */
static bool split_into_runs(const json_t *steps, const sl_report_options *options, sl_runs *runs)
{
    sl_run run = {.options = options, .steps = steps};
    bool has_steps = false;
    for (; run.end < json_array_size(steps); run.end++) {
        const json_t *step = json_array_get(steps, run.end);
        if (sl_is_op(step, "start")) {
            if (has_steps && !sl_vector_push(&options->env.memory, runs, run))
                return false;
            run.start = step;
            run.first = run.end + 1;
        }
        has_steps |= !json_is_null(step);
    }
    return sl_vector_push(&options->env.memory, runs, run);
}

/* A recording begins with a start of its own, which the script's may follow at once. One run always stays. */
static void drop_idle_runs(sl_runs *runs)
{
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++) {
        sl_run *run = &runs->items[i];
        if (sl_observed_calls(run->seen) > 0 || run->failure_count > 0 ||
            (kept == 0 && i + 1 == runs->count)) {
            run->number = kept + 1;
            runs->items[kept++] = *run;
        } else {
            sl_run_free(run);
        }
    }
    runs->count = kept;
}

static sl_status study(sl_runs *runs, const sl_report_options *options, sl_error *err)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < runs->count && status == SL_OK; i++)
        status = sl_run_observe(&runs->items[i], err);
    if (status == SL_OK)
        drop_idle_runs(runs);
    for (size_t i = 0; i < runs->count && status == SL_OK; i++) {
        bool drawn =
            options->page ? sl_page_draws(runs, i) : options->leading_run && i == sl_leading_run(runs);
        if (drawn)
            status = sl_run_explain_scans(&runs->items[i], err);
        if (status == SL_OK && ((drawn && sl_page_has_curve(runs, i)) || options->text || options->curve_csv))
            status = sl_run_find_curve(&runs->items[i], err);
    }
    return status;
}

static sl_status write_outputs(const sl_runs *runs, const sl_report_options *options, sl_error *err)
{
    const struct {
        const char *path;
        void (*write)(sl_buffer *, const sl_runs *);
    } outputs[] = {{options->page, sl_write_page},
                   {options->curve_csv, sl_write_curve_csv},
                   {options->accesses_csv, sl_write_accesses_csv},
                   {options->text, sl_write_text}};
    sl_status status = SL_OK;
    for (size_t i = 0; i < SL_COUNT_OF(outputs) && status == SL_OK; i++) {
        if (!outputs[i].path)
            continue;
        sl_buffer out = {.memory = &options->env.memory};
        outputs[i].write(&out, runs);
        status = sl_save_output(&out, outputs[i].path, err);
        sl_buffer_free(&out);
    }
    return status;
}

sl_status sl_report(const json_t *steps, const sl_report_options *options, sl_error *err)
{
    sl_runs runs = {0};
    sl_status status =
        split_into_runs(steps, options, &runs) ? study(&runs, options, err) : sl_out_of_memory(err);
    if (status == SL_OK)
        status = write_outputs(&runs, options, err);
    if (status == SL_OK && options->leading_run)
        sl_write_leading_run(options->leading_run, &runs);
    for (size_t i = 0; i < runs.count; i++)
        sl_run_free(&runs.items[i]);
    sl_vector_free(&options->env.memory, &runs);
    return status;
}
