# Fault injection. ONLY picks sweeps, CAP bounds them and SEED varies them; see docs/faults.md.
FAULT_SOURCES := $(filter-out tests/faults/inject.c,$(wildcard tests/faults/*.c))
FAULT_TOOLS := $(BUILD)/heddle-faults $(BUILD)/libheddle-faults.so

.PHONY: faults

$(BUILD)/heddle-faults: $(call objects_of,$(FAULT_SOURCES)) $(BUILD)/libheddle.a
	@echo "  LD $@"
	@$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/libheddle-faults.so: tests/faults/inject.c tests/faults/plan.h
	@echo "  CC $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -fno-builtin -fPIC -shared $< -ldl -o $@

faults: all $(FAULT_TOOLS)
	@set -f; CAP=$(CAP) SEED=$(SEED) $(BUILD)/heddle-faults $(BUILD)/heddle . $(ONLY)

# The sanitizer's allocator can't be interposed.
check: $(if $(SANITIZE),,$(FAULT_TOOLS))

-include $(patsubst %.o,%.d,$(call objects_of,$(FAULT_SOURCES)))
