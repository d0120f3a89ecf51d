#include "src/tools/simulate/story.h"

#include <math.h>

enum {
    BACKLOG = 100, /* calls; fewer may just have been under way when the time ended */
};

static sl_words say_block_hits(const sl_calls *calls)
{
    return sl_say_share(calls->effort.blocks_hit, calls->effort.blocks_hit + calls->effort.blocks_read);
}

static sl_words say_disk_use(const sl_workload *workload, const sl_span *span)
{
    return sl_say("%.0f%%", 100 * sl_disk_use(workload, span));
}

static sl_words say_reads(const sl_span *span)
{
    return sl_say_count(llround(sl_reads_per_second(span)));
}

static sl_words say_percentile(const sl_calls *calls, int64_t microseconds)
{
    return calls->count > 0 ? sl_say_time(microseconds) : sl_say("-");
}

/* Sentences. */

static void tell(sl_story *story, sl_words sentence)
{
    story->sentences[story->count++] = sentence;
}

static double growth(const sl_calls *before, const sl_calls *during, sl_delay delay)
{
    return sl_calls_mean(during, delay) - sl_calls_mean(before, delay);
}

static void tell_causes(sl_story *story, const sl_workload *workload, const sl_span *quiet,
                        const sl_span *busy)
{
    const sl_calls *before = &quiet->gets, *during = &busy->gets;
    story->harm = during->p99_us >= 2 * before->p99_us && during->p99_us > before->p99_us;
    tell(story,
         sl_say(
             "While the scans run, the server's reads go from %s to %s a second, and GET p99 from %s to %s.",
             say_reads(quiet).text, say_reads(busy).text, sl_say_time(before->p99_us).text,
             sl_say_time(during->p99_us).text));
    double noticeable = fmax(sl_calls_mean(during, SL_DELAY_COUNT) / 20, 1);
    double lost = growth(before, during, SL_FOR_READING),
           busy_disks = growth(before, during, SL_FOR_BUSY_DISK);
    double queued = growth(before, during, SL_FOR_HANDLER) + growth(before, during, SL_FOR_CPU);
    if (lost >= noticeable)
        tell(story, sl_say("Lost cache hits add %s to the mean get: the gets' hit ratio goes from %s to %s.",
                           sl_say_time(llround(lost)).text, say_block_hits(before).text,
                           say_block_hits(during).text));
    if (busy_disks >= noticeable)
        tell(
            story,
            sl_say(
                "Busy disks add %s to the mean get: their use goes from %s to %s, and reads wait their turn.",
                sl_say_time(llround(busy_disks)).text, say_disk_use(workload, quiet).text,
                say_disk_use(workload, busy).text));
    if (queued >= noticeable)
        tell(story, sl_say("Waiting for a handler or a core adds %s to the mean get.",
                           sl_say_time(llround(queued)).text));
}

sl_story sl_story_of(const sl_study *study)
{
    const sl_workload *workload = &study->workload;
    const sl_run_outcome *outcome = &study->outcome;
    sl_story story = {.setting =
                          sl_say("%s of traffic on %s of %s, with %s cache of %s and %s.",
                                 sl_say_duration((double)workload->duration).text,
                                 sl_say_many((int64_t)workload->tables.count, "table").text,
                                 sl_say_bytes((int64_t)sl_workload_bytes(workload)).text,
                                 workload->config.cache.bucket.capacity > 0 ? "a bucket" : "an on-heap",
                                 sl_say_bytes(sl_data_capacity(&workload->config.cache)).text,
                                 sl_say_many(workload->disks.count, "disk").text)};
    const sl_span *before = &outcome->phases[SL_BEFORE_SCANS], *during = &outcome->phases[SL_DURING_SCANS];
    const sl_span *whole = &outcome->whole;
    if (before->gets.count > 0 && during->gets.count > 0)
        tell_causes(&story, workload, before, during);
    else if (whole->gets.count > 0)
        tell(&story, sl_say("GET p50 is %s and p99 %s. The disks are busy %s of the time.",
                            sl_say_time(whole->gets.p50_us).text, sl_say_time(whole->gets.p99_us).text,
                            say_disk_use(workload, whole).text));
    if (outcome->scan_count > 0 && outcome->scanned_share < 1)
        tell(&story, sl_say("The scans get through %.0f%% of their rows in the time.",
                            floor(100 * outcome->scanned_share)));
    else if (outcome->scan_count > 0)
        tell(&story, sl_say("The scans take %s.", sl_say_duration(sl_scanning_time(outcome)).text));
    if (outcome->late_calls >= BACKLOG && outcome->overrun >= SL_SECOND)
        tell(&story,
             sl_say("The server has fallen behind: %s are unanswered when the time is over, and the last "
                    "ends %s later. While that load lasts, the times keep growing.",
                    sl_say_many(outcome->late_calls, "call").text,
                    sl_say_duration((double)outcome->overrun).text));
    int64_t overflowed = 0;
    for (size_t i = 0; i < workload->flow_count; i++)
        overflowed += whole->flows[i].overflowed;
    if (overflowed > 0)
        tell(&story, sl_say("The call queue is full for %s. Here they wait; HBase would refuse them with "
                            "CallQueueTooBigException, and their clients would try again.",
                            sl_say_many(overflowed, "call").text));
    return story;
}

/* Tables. */

static bool traffic_row(const sl_study *study, size_t index, sl_words cells[SL_MOST_COLUMNS])
{
    static const char *const verbs[] = {"gets", "scans", "puts"};
    if (index >= study->workload.flow_count)
        return false;
    const sl_flow *flow = &study->workload.flows[index];
    const sl_calls *calls = &study->outcome.whole.flows[index];
    cells[0] = sl_say("%s (%s)", sl_say_name(flow->name).text, verbs[flow->kind]);
    cells[1] = sl_say_count(calls->count);
    cells[2] = sl_say_count(calls->effort.rows);
    cells[3] = say_block_hits(calls);
    cells[4] = say_percentile(calls, llround(sl_calls_mean(calls, SL_DELAY_COUNT)));
    cells[5] = say_percentile(calls, calls->p50_us);
    cells[6] = say_percentile(calls, calls->p99_us);
    return true;
}

const sl_figures sl_traffic_figures = {
    (const char *const[]){"Traffic", "#Calls", "#Rows", "#Hit ratio", "#Mean", "#p50", "#p99", NULL},
    traffic_row};

static bool phase_row(const sl_study *study, size_t index, sl_words cells[SL_MOST_COLUMNS])
{
    static const char *const names[SL_PHASE_COUNT] = {"Just before the scans", "While they run",
                                                      "Afterwards"};
    for (int phase = 0; phase < SL_PHASE_COUNT; phase++) {
        const sl_span *span = &study->outcome.phases[phase];
        if (span->length == 0 || index-- > 0)
            continue;
        cells[0] = sl_say("%s", names[phase]);
        cells[1] = say_reads(span);
        cells[2] = say_disk_use(&study->workload, span);
        cells[3] = say_block_hits(&span->gets);
        cells[4] = say_percentile(&span->gets, span->gets.p50_us);
        cells[5] = say_percentile(&span->gets, span->gets.p99_us);
        return true;
    }
    return false;
}

const sl_figures sl_phase_figures = {
    (const char *const[]){"", "#Reads a second", "#Disk use", "#GET hit ratio", "#GET p50", "#GET p99", NULL},
    phase_row};

static bool remedy_row(const sl_study *study, size_t index, sl_words cells[SL_MOST_COLUMNS])
{
    if (index > study->tried || study->listed == 0)
        return false;
    const sl_remedy *remedy = index > 0 ? study->ranking[index - 1] : NULL;
    const sl_run_outcome *outcome = remedy ? &remedy->outcome : &study->outcome;
    const sl_calls *gets = &outcome->whole.gets;
    double time = sl_scanning_time(outcome), usual = sl_scanning_time(&study->outcome);
    long long change = usual > 0 ? llround(100 * (time / usual - 1)) : 0;
    cells[0] = remedy ? sl_say("%zu. %s", index, remedy->title.text) : sl_say("No remedy");
    cells[1] = say_percentile(gets, gets->p99_us);
    cells[2] = say_percentile(gets, gets->p50_us);
    cells[3] = say_block_hits(gets);
    cells[4] = time > 0 ? sl_say("%s%s", outcome->scanned_share < 1 ? "~" : "", sl_say_duration(time).text)
                        : sl_say("-");
    cells[5] = remedy && time > 0 ? sl_say(change == 0 ? "%lld%%" : "%+lld%%", change) : sl_say("%s", "");
    return true;
}

const sl_figures sl_remedy_figures = {
    (const char *const[]){"Remedy", "#GET p99", "#GET p50", "#Hit ratio", "#Scans take", "#Change", NULL},
    remedy_row};
