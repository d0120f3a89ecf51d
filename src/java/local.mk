jni_sources = src/java/jni/edge_clock.c src/java/jni/host.c src/java/jni/server.c
include src/java/filters.mk

EXTRA_DIST += src/java/bundle-native src/java/minicluster src/java/pom.xml src/java/src

if WITH_JAVA
java_home = $(shell java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java\.home = //p')
maven = MAVEN_OPTS="-XX:TieredStopAtLevel=1 $$MAVEN_OPTS" mvn --batch-mode --quiet
java_maven = $(maven) --file '$(abs_srcdir)/src/java/pom.xml' -Dscanlab.builddir='$(abs_builddir)/src/java'
java_sources = $(shell find $(srcdir)/src/java/src/main $(srcdir)/src/java/minicluster -type f)

# -rpath makes libtool build a shared library although none is installed. The old kind of run path also serves
# the libraries that this one needs. A server's thread may outlive its class loader, hence nodelete.
check_LTLIBRARIES += src/java/libscanlab_jni.la
src_java_libscanlab_jni_la_SOURCES = $(jni_sources)
src_java_libscanlab_jni_la_CPPFLAGS = $(AM_CPPFLAGS) $(foreach jdk,$(java_home),-isystem $(jdk)/include \
	-isystem $(jdk)/include/linux)
src_java_libscanlab_jni_la_LIBADD = libcore.la
src_java_libscanlab_jni_la_LDFLAGS = -module -avoid-version -rpath $(libdir) -export-symbols-regex '^(Java|JNI)_' \
	-Wl,--disable-new-dtags,-rpath,'$$ORIGIN',-z,nodelete,-z,now

src/java/native/targets: src/java/libscanlab_jni.la scanlab$(EXEEXT) src/java/bundle-native
	$(AM_V_GEN)STRIP='$(STRIP)' $(SHELL) $(srcdir)/src/java/bundle-native src/java/.libs/libscanlab_jni.so scanlab $(@D)

# The same run of Maven leaves scanlab-minicluster.jar.
src/java/target/scanlab.jar: src/java/native/targets src/java/pom.xml LICENSE NOTICE $(java_sources)
	$(AM_V_at)rm -rf src/java/target/classes/scanlab/native src/java/target/classes/META-INF/licenses
	$(AM_V_GEN)$(java_maven) -Dmaven.test.skip package

src/java/target/classpath: src/java/pom.xml
	$(AM_V_GEN)$(java_maven) dependency:build-classpath -Dmdep.outputFile='$(abs_builddir)/$@' && touch $@

java: $(BUILT_SOURCES)
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) src/java/target/scanlab.jar

# Into the user's own Maven repository.
install-java: java
	$(AM_V_at)$(java_maven) install:install-file -Dfile='$(abs_builddir)/src/java/target/scanlab.jar'
	$(AM_V_at)$(maven) --file '$(abs_srcdir)/src/java/minicluster/pom.xml' install:install-file \
		-Dfile='$(abs_builddir)/src/java/target/scanlab-minicluster.jar'

CLEAN_TARGETS += clean-java
clean-java:
	rm -rf src/java/native src/java/target
else
java install-java:
	@echo 'make $@ needs a JDK and Maven. Install them, and configure again without --without-java.' >&2
	@exit 1
endif

.PHONY: java install-java clean-java
