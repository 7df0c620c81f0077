# Installing heddle, its Debian package, and the checks of both. See docs/installing.md.

PREFIX ?= /usr/local
LIBRARIES += -lz
ACTIONLINT := build/actionlint
SHIPPED_SCRIPTS = scripts/install scripts/make-deb scripts/test-install scripts/get-actionlint \
	$(wildcard examples/exploring/*.sh) \
	$(filter-out %.json,$(wildcard scripts/action/*))

# The scripts take these from the environment, where a space or a quotation mark does no harm.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

.PHONY: install uninstall deb test-install lint-shipping

all: $(BUILD)/heddle-cc $(BUILD)/heddle-c++

# Under these names, heddle is `heddle cc` and `heddle c++`.
$(BUILD)/heddle-cc $(BUILD)/heddle-c++: | $(BUILD)/heddle
	@ln -sf heddle $@

install: all
	@scripts/install $(BUILD)

uninstall:
	@scripts/install --remove

deb:
	@scripts/install-dependencies build deb
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@scripts/make-deb $(BUILD) $(BUILD)

# Builds a fresh clone, which takes too long for `make test`.
test-install:
	@scripts/install-dependencies build deb
	@scripts/test-install

lint: lint-shipping

lint-shipping:
	@scripts/get-actionlint $(ACTIONLINT)
	@$(ACTIONLINT)/bin/actionlint -shellcheck $(ACTIONLINT)/bin/shellcheck examples/github/*.yml
	@$(ACTIONLINT)/bin/shellcheck $(SHIPPED_SCRIPTS)

# The tests read action.yml.
$(BUILD)/heddle-tests: LIBRARIES += -lyaml
