/* Writes an HFile v3 whose blocks begin and end where HBase's would. */
#ifndef STORE_HFILE_WRITER_H
#define STORE_HFILE_WRITER_H

#include "store/base/file.h"
#include "store/hfile/block.h"

typedef struct sl_hfile_writer sl_hfile_writer;

/* A block that is all but full and then takes the largest cell must stay within SL_MAX_BLOCK_SIZE. */
enum {
    SL_MAX_FAMILY_BLOCK_SIZE = 24 * 1024 * 1024,
};

typedef enum sl_block_predicator {
    SL_PREDICT_NOTHING,
    SL_PREDICT_FROM_LAST_BLOCK, /* a block grows by the factor that the last one was compressed by */
} sl_block_predicator;

typedef struct sl_hfile_options {
    sl_block_format format;
    int32_t block_size;
    float encoded_ratio; /* if positive, a block is full when its encoded cells reach this share of it */
    sl_block_predicator predicator;
    int32_t max_predicted_size;
    sl_checksum checksum;
    int32_t bytes_per_checksum;
    int32_t index_block_size, index_min_entries;
    sl_bloom_type bloom;
    bool delete_bloom;
    int32_t bloom_prefix_size;
    int32_t bloom_block_size, bloom_max_fold;
    float bloom_error_rate;
    /* For a MOB family: a value above the threshold fills a block only as its reference would. */
    int64_t mob_threshold;
    size_t mob_reference_size; /* 0 for any other family */
    int64_t create_time;
    size_t replaced_files;           /* if a compaction writes it */
    const struct sl_hfile *piece_of; /* if set, the file whose file info and time range this one inherits */
    bool sync;                       /* whether finishing waits for the disk */
    /* If set, sees each block as it is written: `stored` is for sl_block_parse(). Its failure fails the
     * write. */
    sl_status (*on_block)(void *context, sl_block_type type, int64_t offset, sl_bytes stored, sl_error *err);
    void *on_block_context;
} sl_hfile_options;

/* Options out of range are SL_ILLEGAL_ARGUMENT. */
sl_status sl_hfile_check_options(const sl_hfile_options *options, sl_error *err);

/* Checks the options and creates `path`, which is copied. */
sl_status sl_hfile_writer_open(const sl_env *env, const char *path, const sl_hfile_options *options,
                               sl_hfile_writer **out, sl_error *err);

/* Cells come in order and from one family, or it is SL_ILLEGAL_ARGUMENT. They need not outlive the call. As
 * in HBase, tags and sequence ids that the format lacks are left out. A block that would outgrow
 * SL_MAX_BLOCK_SIZE is SL_UNSUPPORTED. After a failure the writer can only be closed. */
sl_status sl_hfile_writer_add(sl_hfile_writer *writer, const sl_cell *cell, sl_error *err);

sl_status sl_hfile_writer_finish(sl_hfile_writer *writer, int64_t max_sequence_id, bool major_compaction,
                                 sl_error *err);

/* Accepts NULL. Removes the file unless it was finished. */
void sl_hfile_writer_close(sl_hfile_writer *writer);

#endif
