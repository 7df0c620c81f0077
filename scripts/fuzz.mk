# Fuzzing heddle's readers with libFuzzer. See docs/fuzzing.md.

FUZZ := build/fuzz
SECONDS ?= 600
# Unlike GCC, Clang does not define the macro by which arenas show the sanitizer their bounds.
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all \
	-D__SANITIZE_ADDRESS__
# The readers and what takes their results. The engines come from the ordinary library.
FUZZ_SOURCES := $(call sources_in,base core analyzer/front analyzer/ir witness sarif mc/spin \
	mc/trail runtime/net tests/fuzz) extract/formula.c jobs/baseline.c \
	$(wildcard jobs/report*.c) $(addprefix vscode/server/,framing.c documents.c) \
	$(addprefix jobs/upload/,http.c url.c advice.c)
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/objects/%.o,$(FUZZ_SOURCES))

.PHONY: fuzz

$(FUZZ)/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@clang $(LANGUAGE) $(WARNINGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

$(FUZZ)/heddle-fuzz: $(FUZZ_OBJECTS) | $(BUILD)/libheddle.a
	@echo "  LD $@"
	@clang $(FUZZ_FLAGS) -fsanitize=fuzzer $^ $(BUILD)/libheddle.a $(LIBRARIES) -o $@

# ONLY picks readers, and each runs for SECONDS.
fuzz:
	@scripts/install-dependencies build fuzz
	@$(MAKE) --no-print-directory -j$(JOBS) all $(FUZZ)/heddle-fuzz
	@scripts/fuzz $(BUILD)/heddle $(FUZZ) $(SECONDS) $(ONLY)

-include $(FUZZ_OBJECTS:.o=.d)
