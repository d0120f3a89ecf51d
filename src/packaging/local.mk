packaging = $(srcdir)/src/packaging
EXTRA_DIST += \
	src/packaging/check-installed \
	src/packaging/count-tests.awk \
	src/packaging/inline-header.awk \
	src/packaging/packages \
	src/packaging/user.c \
	src/packaging/user.cpp

# Users get one header, with the project's headers that it includes written into it.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(includedir)'
	$(AWK) -f $(packaging)/inline-header.awk $(srcdir)/src/scanlab.h >'$(DESTDIR)$(includedir)/scanlab.h'
	chmod 644 '$(DESTDIR)$(includedir)/scanlab.h'

uninstall-local:
	rm -f '$(DESTDIR)$(includedir)/scanlab.h'

# A C++ program shares only those of the C flags that linking depends on.
installcheck-local:
	$(AM_V_at)CC='$(CC)' CFLAGS='$(CFLAGS)' CXX='$(CXX)' \
		CXXFLAGS='$(CXXFLAGS) $(filter -m% -fsanitize% --coverage,$(CFLAGS))' \
		PKG_CONFIG='$(PKG_CONFIG)' PKG_CONFIG_SYSROOT_DIR='$(DESTDIR)' $(SHELL) $(packaging)/check-installed \
		'$(DESTDIR)$(libdir)' '$(DESTDIR)$(includedir)' '$(DESTDIR)$(mandir)/man1'

## The jar and the wheels that carry all they need, for every target. CONTRIBUTING.md describes these.

EXTRA_DIST += src/packaging/portable
portable = $(packaging)/portable
PORTABLE = build/portable
TARGETS = linux-glibc-x86_64 linux-glibc-arm64 linux-musl-x86_64 linux-musl-arm64 macos-x86_64 macos-arm64
TARGET = linux-glibc-$(subst aarch64,arm64,$(build_cpu))
zig = $(PORTABLE)/zig/ziglang/zig
make_for_target = $(MAKE) $(AM_MAKEFLAGS) -f Makefile -f $(portable)/build.mk

$(PORTABLE)/zig/ready:
	$(AM_V_GEN)$(SHELL) $(packaging)/packages install portable
	$(AM_V_at)pip3 install --quiet --disable-pip-version-check --no-compile --target $(@D) ziglang==0.15.2
	$(AM_V_at)chmod +x $(zig) && touch $@

# Parts of zig's own libraries are linked in too.
$(PORTABLE)/sources/ready: $(PORTABLE)/zig/ready $(addprefix $(portable)/,fetch config.h runtime.cc)
	$(AM_V_GEN)$(portable)/fetch $(@D)
	$(AM_V_at)cd $(PORTABLE)/zig/ziglang && for file in zig=LICENSE musl=lib/libc/musl/COPYRIGHT libcxx=lib/libcxx/LICENSE.TXT; \
		do install -D -m 644 -t ../../sources/licenses/$${file%=*} $${file#*=} || exit; done
	$(AM_V_at)touch $@

portable-binaries portable-tests: $(PORTABLE)/sources/ready $(BUILT_SOURCES)
	+$(AM_V_at)$(make_for_target) $(@:portable-%=target-%)

# libunistring's licence asks that its source be offered beside what holds it.
dist_dir = $(PORTABLE)/dist
portable:
	$(AM_V_at)rm -rf $(dist_dir) $(PORTABLE)/java
	$(AM_V_at)for target in $(TARGETS); do \
		$(MAKE) $(AM_MAKEFLAGS) portable-wheel TARGET=$$target wheel_dir=$(dist_dir) && \
		native=$(PORTABLE)/java/native && $(MKDIR_P) $$native/$$target && \
		cp $(PORTABLE)/$$target/scanlab $(PORTABLE)/$$target/libscanlab_jni.so $$native/$$target && \
		echo libscanlab_jni.so >$$native/$$target/index && echo $$target >>$$native/targets || exit; done
	$(AM_V_at)cp -R $(PORTABLE)/sources/licenses $(PORTABLE)/java/native
	$(AM_V_GEN)$(maven) --file $(srcdir)/src/java/pom.xml -Dscanlab.builddir='$(abspath $(PORTABLE))/java' \
		-Dmaven.test.skip package
	$(AM_V_at)cp $(PORTABLE)/java/target/*.jar $(PORTABLE)/sources/archives/libunistring_*.tar.xz $(dist_dir)

.PHONY: portable portable-binaries portable-tests
