#undef _GNU_SOURCE /* whose strerror_r() need not fill the buffer */
#include "store/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define HBASE "org.apache.hadoop.hbase."

static const struct exception {
    const char *name;
    bool retried;
} exceptions[] = {
    [SL_OK] = {"OK", false},
    [SL_END] = {"END", false},
    [SL_NO_MEMORY] = {"java.lang.OutOfMemoryError", false},
    [SL_IO] = {"java.io.IOException", true},
    [SL_CORRUPT_HFILE] = {HBASE "io.hfile.CorruptHFileException", false},
    [SL_UNSUPPORTED] = {"java.lang.UnsupportedOperationException", false},
    [SL_BAD_STEP] = {"BadStep", false},
    [SL_ILLEGAL_ARGUMENT] = {"java.lang.IllegalArgumentException", false},
    [SL_ILLEGAL_STATE] = {"java.lang.IllegalStateException", false},
    [SL_NUMBER_FORMAT] = {"java.lang.NumberFormatException", false},
    [SL_PATTERN_SYNTAX] = {"java.util.regex.PatternSyntaxException", false},
    [SL_DO_NOT_RETRY] = {HBASE "DoNotRetryIOException", false},
    [SL_CONSTRAINT] = {HBASE "constraint.ConstraintException", false},
    [SL_NAMESPACE_EXISTS] = {HBASE "NamespaceExistException", false},
    [SL_NAMESPACE_NOT_FOUND] = {HBASE "NamespaceNotFoundException", false},
    [SL_TABLE_EXISTS] = {HBASE "TableExistsException", false},
    [SL_TABLE_NOT_FOUND] = {HBASE "TableNotFoundException", false},
    [SL_TABLE_NOT_ENABLED] = {HBASE "TableNotEnabledException", false},
    [SL_TABLE_NOT_DISABLED] = {HBASE "TableNotDisabledException", false},
    [SL_NO_SUCH_FAMILY] = {HBASE "regionserver.NoSuchColumnFamilyException", false},
    [SL_INVALID_FAMILY_OPERATION] = {HBASE "InvalidFamilyOperationException", false},
    [SL_INCOMPATIBLE_FILTER] = {HBASE "filter.IncompatibleFilterException", false},
    [SL_ROW_TOO_BIG] = {HBASE "client.RowTooBigException", false},
    [SL_WRONG_ROW] = {HBASE "client.WrongRowIOException", true},
    [SL_UNKNOWN_SCANNER] = {HBASE "UnknownScannerException", false},
    [SL_OUT_OF_ORDER_SCANNER_NEXT] = {HBASE "exceptions.OutOfOrderScannerNextException", false},
    [SL_SCANNER_RESET] = {HBASE "exceptions.ScannerResetException", false},
    [SL_NOT_SERVING_REGION] = {HBASE "NotServingRegionException", true},
    [SL_REGION_TOO_BUSY] = {HBASE "RegionTooBusyException", true},
    [SL_CALL_QUEUE_TOO_BIG] = {HBASE "CallQueueTooBigException", true},
    [SL_CONNECTION_CLOSED] = {HBASE "exceptions.ConnectionClosedException", true},
    [SL_CALL_TIMEOUT] = {HBASE "ipc.CallTimeoutException", true},
    [SL_SOCKET_TIMEOUT] = {"java.net.SocketTimeoutException", false},
    [SL_DO_NOT_RETRY_REGION] = {HBASE "client.DoNotRetryRegionException", false},
    [SL_FAILED_SANITY_CHECK] = {HBASE "exceptions.FailedSanityCheckException", false},
    [SL_INTERRUPTED] = {"java.io.InterruptedIOException", false},
    [SL_REGION_SERVER_STOPPED] = {HBASE "regionserver.RegionServerStoppedException", true},
    [SL_SNAPSHOT_EXISTS] = {HBASE "snapshot.SnapshotExistsException", false},
    [SL_NO_SUCH_SNAPSHOT] = {HBASE "snapshot.SnapshotDoesNotExistException", false},
    [SL_UNKNOWN_SNAPSHOT] = {HBASE "snapshot.UnknownSnapshotException", false},
    [SL_SNAPSHOT_CREATION] = {HBASE "snapshot.SnapshotCreationException", false},
    [SL_RESTORE_SNAPSHOT_FAILED] = {HBASE "snapshot.RestoreSnapshotException", false},
    [SL_SNAPSHOT_EXPIRED] = {HBASE "snapshot.SnapshotTTLExpiredException", false},
    [SL_CORRUPT_SNAPSHOT] = {HBASE "snapshot.CorruptedSnapshotException", false},
    [SL_MERGE_REGION] = {HBASE "exceptions.MergeRegionException", false},
    [SL_RPC_THROTTLING] = {HBASE "quotas.RpcThrottlingException", true},
    [SL_DISK_FULL] = {"java.io.IOException", true},
};

static struct exception exception_of(sl_status status)
{
    if ((size_t)status >= sizeof exceptions / sizeof *exceptions)
        return (struct exception){"UnknownStatus", false};
    return exceptions[status];
}

const char *sl_status_class(sl_status status)
{
    return exception_of(status).name;
}

const char *sl_status_name(sl_status status)
{
    const char *name = sl_status_class(status);
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

bool sl_status_is_final(sl_status status)
{
    return !exception_of(status).retried;
}

sl_words sl_say(const char *format, ...)
{
    sl_words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

void sl_error_set_from(sl_error *err, sl_status status, const char *format, va_list arguments)
{
    if (!err)
        return;
    err->status = status;
    vsnprintf(err->message, sizeof err->message, format, arguments);
}

void sl_error_set(sl_error *err, sl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sl_error_set_from(err, status, format, arguments);
    va_end(arguments);
}

bool sl_error_set_system(sl_error *err, int error_number, const char *what, const char *path)
{
    char reason[128] = "unknown error";
    strerror_r(error_number, reason, sizeof reason);
    bool is_full = error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG;
    sl_error_set(err, is_full ? SL_DISK_FULL : SL_IO, "%s %s: %s", what, path, reason);
    return is_full;
}

void sl_error_prefix(sl_error *err, const char *format, ...)
{
    if (!err)
        return;
    sl_error cause = *err;
    char prefix[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    sl_error_set(err, cause.status, "%s: %s", prefix, cause.message);
}
