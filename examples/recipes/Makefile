BUILD ?= build
SOURCES := counter.c selftest.c
CFLAGS ?= -O2

$(BUILD)/selftest: $(SOURCES) counter.h
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -pthread $(SOURCES) -o $@

.PHONY: heddle-check heddle-confirm

heddle-check:
	heddle check $(CPPFLAGS) $(SOURCES)

# A folder of its own keeps heddle's objects out of the normal build.
heddle-confirm:
	$(MAKE) BUILD=build-heddle CC=heddle-cc
	heddle confirm $(CPPFLAGS) $(SOURCES) --exec build-heddle/selftest
