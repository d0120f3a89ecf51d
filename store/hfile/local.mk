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
	store/hfile/index_writer.c store/hfile/index_writer.h \
	store/hfile/key_range.c \
	store/hfile/message.c store/hfile/message.h \
	store/hfile/tag_dictionary.c store/hfile/tag_dictionary.h \
	store/hfile/trailer.c store/hfile/trailer.h \
	store/hfile/walk.c \
	store/hfile/wire.c store/hfile/wire.h \
	store/hfile/writer.c store/hfile/writer.h

hfile_generated = store/hfile/metadata.pb-c.c store/hfile/metadata.pb-c.h
nodist_libcore_la_SOURCES += $(hfile_generated)
BUILT_SOURCES += $(hfile_generated)
CLEANFILES += $(hfile_generated)
EXTRA_DIST += store/hfile/metadata.proto

# One run writes both files.
store/hfile/metadata.pb-c.c: store/hfile/metadata.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/store/hfile/metadata.proto
store/hfile/metadata.pb-c.h: store/hfile/metadata.pb-c.c
	@test -f $@ || { rm -f store/hfile/metadata.pb-c.c && $(MAKE) $(AM_MAKEFLAGS) store/hfile/metadata.pb-c.c; }
