# The HTML report's page, and its checks.

# SARIF is measured as GitHub will get it: compressed.
LIBRARIES += -lz

# Each script stands after those that it imports.
PAGE := $(addprefix sarif/html/page/,style.css body.html dom.js source.js witness.js finding.js \
	findings.js graphs.js main.js)

all: $(RUNTIME)/report.html

$(RUNTIME)/report.html: scripts/make-page $(PAGE)
	@mkdir -p $(@D)
	@scripts/make-page $(PAGE) >$@

.PHONY: lint-html test-html

lint: lint-html
lint-html: $(NODE_TOOLS)
	node_modules/.bin/tsc
	node_modules/.bin/eslint sarif/html tests/browser eslint.config.js

test: test-html
# SCREENSHOTS=folder keeps a picture of each view there.
test-html: $(NODE_TOOLS)
	@scripts/install-dependencies build test-html
	@$(MAKE) --no-print-directory -j$(JOBS) all
	HEDDLE=$(abspath $(BUILD)/heddle) node --test --test-reporter=spec tests/browser/report.test.js
