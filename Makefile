# heddle's build. `make` builds build/heddle; `make demo`, `make test`, `make lint` and `make bench`
# first install what they lack. SANITIZE=1 builds into build/sanitize with ASan and UBSan.

VERSION := 0.1.0
BUILD := $(if $(SANITIZE),build/sanitize,build)
JOBS := $(shell nproc)

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DHEDDLE_VERSION='"$(VERSION)"' -I.
SANITIZERS := $(if $(SANITIZE),-O1 -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
LIBRARIES := -ltree-sitter -lz3 -ljson-c -lgvc -lcgraph -ldw -lelf -lxxhash -lzstd -lbdd -ldl -lm -pthread

sources_in = $(sort $(shell find $(wildcard $(1)) /dev/null -name '*.c'))
objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

LIBRARY_SOURCES := $(call sources_in,base core analyzer extract witness mc sarif jobs vscode/server)
CLI_SOURCES := $(call sources_in,cli)
RUNTIME_SOURCES := $(wildcard runtime/*.c) $(call sources_in,runtime/hooks runtime/record runtime/sched \
	runtime/explore runtime/net)
MODEL_SOURCES := $(call sources_in,runtime/model runtime/net)
PEER_SOURCES := $(call sources_in,runtime/peer)
OVERLAY_SOURCES := $(call sources_in,runtime/overlay)
TEST_SOURCES := $(call sources_in,tests/unit tests/e2e tests/support)
BENCH_SOURCES := $(wildcard tests/bench/*.c) tests/support/editor.c
ALL_SOURCES := $(LIBRARY_SOURCES) $(CLI_SOURCES) $(RUNTIME_SOURCES) $(MODEL_SOURCES) \
	$(PEER_SOURCES) $(OVERLAY_SOURCES) $(TEST_SOURCES) $(BENCH_SOURCES)

GRAMMAR := build/grammar
RUNTIME := $(BUILD)/lib/heddle

.PHONY: all demo test check lint bench format clean
.DELETE_ON_ERROR:

all: $(BUILD)/heddle $(addprefix $(RUNTIME)/,libheddle-rt.a wrapped gcc.specs include/stdatomic.h \
	libheddle-model.a standins.c bytewise.c libheddle-peer.so libheddle-overlay.so \
	$(addprefix model/,$(notdir $(wildcard runtime/model/* runtime/net/*))) \
	public/heddle.h $(patsubst examples/%,%,$(wildcard examples/rules/*.c)))

$(BUILD)/objects/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -MMD -MP -c $< -o $@

$(GRAMMAR)/parser.o: scripts/get-grammar
	scripts/get-grammar $(GRAMMAR)
	$(CC) -O2 -I$(GRAMMAR)/src -c $(GRAMMAR)/src/parser.c -o $@

$(BUILD)/libheddle.a: $(call objects_of,$(LIBRARY_SOURCES)) $(GRAMMAR)/parser.o
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/heddle: $(call objects_of,$(CLI_SOURCES)) $(BUILD)/libheddle.a
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# The runtime lives in users' programs, so it is never sanitized. It defines libc's names, which
# builtins and fortified headers would get in the way of, and threads are cancelled through it.
$(BUILD)/objects/runtime/%.o: SANITIZERS :=
$(BUILD)/objects/runtime/%.o: LANGUAGE += -fPIE -fno-builtin -U_FORTIFY_SOURCE \
	-fvisibility=hidden -fasynchronous-unwind-tables

# One object whose inner names are local, so that none can clash with a name of the user's.
# It has no debug information, which keeps its frames out of call paths.
$(RUNTIME)/libheddle-rt.a: $(call objects_of,$(RUNTIME_SOURCES))
	@mkdir -p $(@D)
	@$(LD) -r $^ -o $(BUILD)/objects/heddle-rt.o
	@objcopy --localize-hidden --strip-debug $(BUILD)/objects/heddle-rt.o
	@rm -f $@
	@$(AR) rcs $@ $(BUILD)/objects/heddle-rt.o

# The functions that `heddle cc` has the linker send to the runtime.
$(RUNTIME)/wrapped: $(RUNTIME)/libheddle-rt.a
	@nm --defined-only $< | sed -n 's/.* __wrap_\([A-Za-z0-9_]*\)$$/\1/p' >$@

$(RUNTIME)/gcc.specs $(RUNTIME)/include/stdatomic.h: $(RUNTIME)/%: runtime/%
	@install -D -m 644 $< $@

# What a verifier links. Its sources are installed too, for the folders that `heddle extract` writes.
$(BUILD)/objects/runtime/model/%.o: LANGUAGE += -fbuiltin -Iruntime/net
$(RUNTIME)/libheddle-model.a: $(call objects_of,$(MODEL_SOURCES))
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) rcs $@ $^
	@objcopy --strip-debug $@

$(RUNTIME)/model/%: runtime/model/%
	@install -D -m 644 $< $@

$(RUNTIME)/model/%: runtime/net/%
	@install -D -m 644 $< $@

# What is preloaded into peers.
$(BUILD)/objects/runtime/peer/%.o: LANGUAGE += -fPIC
$(RUNTIME)/libheddle-peer.so: $(call objects_of,$(PEER_SOURCES))
	@mkdir -p $(@D)
	@$(CC) -shared $^ -ldl -o $@

# What is preloaded into the preprocessor, to show it an editor's unsaved text.
$(BUILD)/objects/runtime/overlay/%.o: LANGUAGE += -fPIC
$(RUNTIME)/libheddle-overlay.so: $(call objects_of,$(OVERLAY_SOURCES))
	@mkdir -p $(@D)
	@$(CC) -shared $^ -o $@

$(RUNTIME)/standins.c $(RUNTIME)/bytewise.c: $(RUNTIME)/%: runtime/standins/%
	@install -D -m 644 $< $@

$(RUNTIME)/public/heddle.h: runtime/heddle.h
	@install -D -m 644 $< $@

$(RUNTIME)/rules/%: examples/rules/%
	@install -D -m 644 $< $@

$(BUILD)/heddle-tests: $(call objects_of,$(TEST_SOURCES)) $(BUILD)/libheddle.a
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $^ $(LIBRARIES) -lcriterion -o $@

$(BUILD)/heddle-bench: $(call objects_of,$(BENCH_SOURCES)) $(BUILD)/libheddle.a
	@$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

demo:
	@scripts/install-dependencies build
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@scripts/demo $(BUILD)/heddle

test:
	@scripts/install-dependencies build $(notdir $(wildcard scripts/packages/test*))
	@scripts/get-validator build/validator
	@$(MAKE) --no-print-directory -j$(JOBS) check
	@$(MAKE) --no-print-directory -j$(JOBS) check SANITIZE=1

# One round of the tests, installing nothing. ONLY='suite/*' picks some. Many tests wait for
# a while, so one more runs than there are processors, except under the sanitizers.
check: all $(BUILD)/heddle-tests
	HEDDLE=$(abspath $(BUILD)/heddle) HEDDLE_ROOT=$(CURDIR) $(BUILD)/heddle-tests \
		-j$(if $(SANITIZE),$(JOBS),$$(($(JOBS) + 1))) \
		$(if $(ONLY),--filter '$(ONLY)')

FORMATTED = $(shell find $(wildcard base core runtime analyzer extract witness mc sarif jobs \
	vscode/server cli tests examples) \
	-name '*.[ch]')

lint:
	@scripts/install-dependencies build test lint
	@clang-format --dry-run --Werror $(FORMATTED)
	@printf '%s\n' $(filter %.c,$(FORMATTED)) | xargs -P$(JOBS) -n8 scripts/tidy $(LANGUAGE) -idirafter runtime -Iruntime/net --

format:
	@clang-format -i $(FORMATTED)

# CORPORA=folder adds the rows for outside programs, and ONLY picks a table; see docs/figures.md.
bench:
	@scripts/install-dependencies build test
	@$(MAKE) --no-print-directory -j$(JOBS) all $(BUILD)/heddle-bench
	@ONLY=$(ONLY) $(BUILD)/heddle-bench $(BUILD)/heddle $(CORPORA)

clean:
	rm -rf build

# The parts that are not C, and packaging. Each adds to `all`, `lint` and `test`.
include scripts/node.mk $(filter-out scripts/node.mk,$(wildcard scripts/*.mk))

-include $(patsubst %.o,%.d,$(call objects_of,$(ALL_SOURCES)))
