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
