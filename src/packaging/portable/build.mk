# Compiles scanlab and all that it needs for one TARGET, with zig. It is read after the Makefile, whose lists of sources
# it uses: `make -f Makefile -f src/packaging/portable/build.mk TARGET=linux-musl-arm64 target-binaries`.

out = $(PORTABLE)/$(TARGET)
sources = $(PORTABLE)/sources
on = $(findstring $1,$(TARGET))

# Every 64-bit Arm server has the instructions for checksums.
triple = $(if $(call on,arm64),aarch64,x86_64)-$(if $(call on,macos),macos.11.0,$(if $(call on,musl),linux-musl,linux-gnu.2.17))
machine = -target $(triple) -mcpu=baseline$(if $(call on,arm64),+crc)
# Without the two macros, cmocka declares a uintptr_t of its own, and mruby wants a header of macOS that zig lacks.
compile = $(zig) cc $(machine) -O2 -g0 -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -I$(sources)/include \
	-D_UINTPTR_T_DEFINED $(if $(call on,macos),-DMRB_NO_DEFAULT_RO_DATA_P)
link = $(zig) cc $(machine) -O2 -s $(if $(call on,macos),-Wl$(comma)-dead_strip -L$(sources) -liconv,-Wl$(comma)--gc-sections)
comma = ,

## The libraries of others

files = $(patsubst $(sources)/%,%,$(wildcard $(addprefix $(sources)/$1/,$2)))
libuv_system = $(if $(call on,macos),bsd-ifaddrs darwin fsevents kqueue random-getentropy,epoll linux-* \
	procfs-exepath random-getrandom random-sysctl-linux)
bundled = \
	$(call files,cmocka/src,cmocka.c) \
	$(call files,expat/expat/lib,xmlparse.c xmlrole.c xmltok.c) \
	$(call files,http-parser,http_parser.c) \
	$(call files,jansson/src,*.c) \
	$(filter-out %/getline.c %/readline.c %/filecomplete.c %/wcsdup.c $(if $(call on,glibc),,%/strlcat.c %/strlcpy.c), \
		$(call files,libedit/src,*.c)) \
	$(call files,libmd/src,md5*.c sha*.c) \
	$(call files,libunistring/lib,unicase/to[lu]*er.c unigbrk/u16-grapheme-breaks.c unigbrk/uc-gbrk-prop.c \
		uniname/uniname.c $(patsubst %,unistr/%.c,u8-check u8-mbtouc-aux u8-uctomb-aux u16-mbtouc-aux u16-uctomb-aux) \
		$(patsubst %,unictype/%.c,blocks categ_* mirror scripts pr_alphabetic pr_cased pr_extended_pictographic \
			pr_hex_digit pr_id_* pr_ideographic pr_lowercase pr_not_a_character pr_uppercase)) \
	$(call files,libuv/src,*.c $(patsubst %,unix/%.c,async core fs loop loop-watcher no-proctitle pipe poll process \
		random-devurandom signal stream tcp thread tty udp $(libuv_system))) \
	$(call files,libyaml/src,*.c) \
	$(call files,lz4/lib,lz4.c) \
	$(call files,mruby,src/*.c mrbgems/mruby-compiler/core/*.c build/host/mrblib/mrblib.c build/host/mrbgems/gem_init.c \
		$(foreach gem,$(mruby_gems),build/host/mrbgems/$(gem)/gem_init.c mrbgems/$(gem)/src/*.c)) \
	$(call files,oniguruma/src,ascii.c regcomp.c regenc.c regerror.c regexec.c regparse.c regsyntax.c st.c unicode.c \
		unicode_*_key.c utf8.c onig_init.c) \
	$(call files,protobuf-c/protobuf-c,protobuf-c.c) \
	$(call files,snappy,runtime.cc snappy.cc snappy-c.cc snappy-sinksource.cc) \
	$(call files,zlib,adler32.c crc32.c deflate.c gz*.c inf*.c trees.c zutil.c) \
	$(call files,zstd/lib,common/*.c compress/*.c decompress/*.c)
mruby_gems = $(notdir $(wildcard $(sources)/mruby/build/host/mrbgems/mruby-*))

flags.cmocka = -I$(sources)/cmocka/include
flags.libedit = -I$(sources)/libedit/src -I$(portable) -include sys/types.h -include stdint.h -include sys.h \
	-D__STDC_ISO_10646__=201706L \
	$(addprefix -DHAVE_,GETLINE GETPW_R_POSIX SIZE_MAX TERMCAP_H U_INT32_T WCSDUP $(if $(call on,glibc),SECURE_GETENV,ISSETUGID STRLCAT STRLCPY))
flags.libunistring = -iquote $(sources)/libunistring/lib
flags.libuv = -I$(sources)/libuv/src -D_DARWIN_UNLIMITED_SELECT
# The second does what --wrap does in src/tools/shell/local.mk, for linkers that lack it.
flags.mruby = -DMRB_USE_COMPLEX -DMRB_USE_RATIONAL $(addprefix -I,$(wildcard $(sources)/mruby/mrbgems/*/include)) \
	$(if $(filter %/vm.c,$<),-Dmrb_str_aref=__wrap_mrb_str_aref)
flags.snappy = -x c++ -std=c++11 -fno-exceptions -fno-rtti -fvisibility-global-new-delete=force-hidden
flags.zlib = -DHAVE_UNISTD_H -Dfdopen=fdopen
flags.zstd = -DZSTD_DISABLE_ASM -DZSTD_TRACE=0

# The macro hides what a library marks for export.
$(out)/bundled/%.o: $(sources)/%
	$(AM_V_at)$(MKDIR_P) $(@D)
	$(AM_V_CC)$(if $(filter %.cc,$<),$(subst $(zig) cc,$(zig) c++,$(compile)),$(compile)) -w -DHAVE_CONFIG_H -D_GNU_SOURCE \
		'-Dvisibility(how)=visibility("hidden")' $(flags.$(firstword $(subst /, ,$*))) -c $< -o $@

$(out)/bundled.a: $(bundled:%=$(out)/bundled/%.o)
	$(AM_V_GEN)rm -f $@ && $(zig) ar qcs $@ $^

## Our own code, by Automake's variables

abs_builddir = $(abspath $(out))/run
CORE_CFLAGS =
CMOCKA_CFLAGS =

canonical = $(subst /,_,$(subst .,_,$1))
objects = $(patsubst %.c,$(out)/objects/$1/%.o,$(filter %.c,$($1_SOURCES) $(nodist_$1_SOURCES)))
archives = $(patsubst %.la,$(out)/%.a,$(filter %.la,$($1_LDADD:libscanlab.la=libcore.la))) $(out)/bundled.a

define compile_rule
$(out)/objects/$1/%.o: %.c | $(BUILT_SOURCES)
	$$(AM_V_at)$(MKDIR_P) $$(@D)
	$$(AM_V_CC)$$(compile) $$(DEFS) $$(or $$($1_CPPFLAGS),$$(AM_CPPFLAGS)) $$(filter-out -Werror,$$(AM_CFLAGS)) \
		-Wno-missing-field-initializers -UNDEBUG -MD -MP -MF $$(@:.o=.d) -c $$< -o $$@
-include $(patsubst %.o,%.d,$(call objects,$1))
endef

define library_rule
$(call compile_rule,$(call canonical,$1))
$(out)/$(1:.la=.a): $(call objects,$(call canonical,$1))
	$$(AM_V_GEN)rm -f $$@ && $(zig) ar qcs $$@ $$^
endef

define program_rule
$(call compile_rule,$(call canonical,$1))
$(out)/$1: $(call objects,$(call canonical,$1)) $(call archives,$(call canonical,$1))
	$$(AM_V_at)$(MKDIR_P) $$(@D)
	$$(AM_V_CCLD)$$(link) $(if $(call on,musl),-z stack-size=8388608) -o $$@ $$^
endef

c_tests = $(filter tests/%,$(check_PROGRAMS))
$(foreach name,$(noinst_LTLIBRARIES) $(check_LTLIBRARIES),$(eval $(call library_rule,$(name))))
$(foreach name,scanlab $(c_tests),$(eval $(call program_rule,$(name))))

# A server's thread may outlive the class loader that started it, hence nodelete. macOS loads a library by any name.
define link_shared
$(AM_V_at)echo '{ global: $1; local: *; };' >$@.map
$(AM_V_CCLD)$(link) -shared -o $@ $^ $(if $(call on,macos),-install_name @rpath/$(@F), \
	-Wl$(comma)--version-script=$@.map$(comma)-z$(comma)defs$(comma)-z$(comma)nodelete$(comma)-z$(comma)now)
endef

$(out)/libscanlab.so: $(call objects,libcore_la) $(out)/bundled.a
	$(call link_shared,sl_*)

$(out)/libscanlab_jni.so: $(call objects,src_java_libscanlab_jni_la) $(out)/libcore.a $(out)/bundled.a
	$(call link_shared,Java_*; JNI_*)

target-binaries: $(addprefix $(out)/,scanlab libscanlab.so libscanlab_jni.so)
target-tests: $(addprefix $(out)/,scanlab $(c_tests))
	$(AM_V_at)echo $(c_tests) >$(out)/tests/list

# zig leaves an empty object when it fails.
.DELETE_ON_ERROR:
.PHONY: target-binaries target-tests
