libcore_la_SOURCES += \
	store/rewrite/compaction_choice.c store/rewrite/compaction_choice.h \
	store/rewrite/rewrite.c store/rewrite/rewrite.h
