libcore_la_SOURCES += \
	store/hfile/block.c store/hfile/block.h \
	store/hfile/block_writer.c store/hfile/block_writer.h \
	store/hfile/bloom.c store/hfile/bloom.h \
	store/hfile/bloom_writer.c store/hfile/bloom_writer.h \
	store/hfile/codec.c store/hfile/codec.h \
	store/hfile/data_builder.c store/hfile/data_builder.h \
	store/hfile/delta.h \
	store/hfile/delta_decode.c \
	store/hfile/delta_encode.c \
	store/hfile/file_info.c store/hfile/file_info.h \
	store/hfile/format.c store/hfile/format.h \
	store/hfile/frame.c store/hfile/frame.h \
	store/hfile/hfile.c store/hfile/hfile.h \
	store/hfile/index.c store/hfile/index.h \
	store/hfile/index_check.c \
	store/hfile/index_writer.c store/hfile/index_writer.h \
	store/hfile/key_range.c \
	store/hfile/message.c store/hfile/message.h \
	store/hfile/tag_dictionary.c store/hfile/tag_dictionary.h \
	store/hfile/trailer.c store/hfile/trailer.h \
	store/hfile/walk.c \
	store/hfile/wire.c store/hfile/wire.h \
	store/hfile/writer.c store/hfile/writer.h
protos += store/hfile/metadata.proto
