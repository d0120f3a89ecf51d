check_PROGRAMS += tests/store/test_file_bounds
tests_store_test_file_bounds_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_test_file_bounds_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/test_footprint
tests_store_test_footprint_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_test_footprint_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/test_memstore
tests_store_test_memstore_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_test_memstore_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/test_meta_order
tests_store_test_meta_order_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_test_meta_order_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/test_shortcuts
tests_store_test_shortcuts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_test_shortcuts_LDADD = libhfiletest.la libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/test_storage
tests_store_test_storage_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_test_storage_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/test_base
tests_store_test_base_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_test_base_LDADD = $(TEST_LIBS)
