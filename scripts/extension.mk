# The VS Code extension. `make vsix` packs it; `make test-vscode` drives it in a real VS Code, and
# takes an installed one from CODE_SERVER=prefix.
EXTENSION := vscode/extension
EXTENSION_TOOLS := $(EXTENSION)/node_modules/.package-lock.json
PACKING_TOOLS := $(EXTENSION)/packaging/node_modules/.package-lock.json
EXTENSION_STAGE := build/extension
EXTENSION_TESTS := build/extension-tests
ESBUILD := $(EXTENSION)/node_modules/.bin/esbuild --bundle --log-level=warning
CODE_SERVER ?= build/code-server

.PHONY: vsix lint-extension format-extension test-extension test-vscode

$(EXTENSION_TOOLS) $(PACKING_TOOLS): %/node_modules/.package-lock.json: %/package-lock.json
	@scripts/install-dependencies
	cd $* && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

vsix: build/heddle.vsix

build/heddle.vsix: $(EXTENSION_TOOLS) $(PACKING_TOOLS) LICENSE scripts/extension.mk \
		$(addprefix $(EXTENSION)/,package.json README.md) \
		$(shell find $(EXTENSION)/src $(EXTENSION)/pages $(EXTENSION)/pictures -type f)
	@rm -rf $(EXTENSION_STAGE)
	$(ESBUILD) $(EXTENSION)/src/extension.ts --platform=node --target=node18 --external:vscode \
		--minify --keep-names --outdir=$(EXTENSION_STAGE)/dist
	$(ESBUILD) $(foreach page,witness graph,$(addprefix $(EXTENSION)/pages/$(page),.ts .css)) \
		--target=es2022 --outdir=$(EXTENSION_STAGE)/dist/pages
	@cp -r LICENSE $(addprefix $(EXTENSION)/,package.json README.md pictures) $(EXTENSION_STAGE)
	@cd $(EXTENSION) && npm ls --omit=dev --all --parseable | sed 1d | sort | while read -r package; do \
		printf '\n== %s ==\n' "$${package##*/}"; cat "$$package"/L[Ii][Cc]*; \
		done >"$(CURDIR)/$(EXTENSION_STAGE)/NOTICES"
	cd $(EXTENSION_STAGE) && "$(CURDIR)/$(EXTENSION)/packaging/node_modules/.bin/vsce" package $(VERSION) \
		--no-update-package-json --no-dependencies --allow-missing-repository --out ../heddle.vsix

lint: lint-extension
lint-extension: $(EXTENSION_TOOLS) $(NODE_TOOLS)
	@cd $(EXTENSION) && node_modules/.bin/prettier --log-level=warn --check src pages tests
	@node_modules/.bin/tsc --strict -p $(EXTENSION)
	@cd $(EXTENSION) && ../../node_modules/.bin/eslint src pages tests

format: format-extension
format-extension: $(EXTENSION_TOOLS)
	@cd $(EXTENSION) && node_modules/.bin/prettier --log-level=warn --write src pages tests

test: test-extension
test-extension: $(EXTENSION_TOOLS)
	@scripts/install-dependencies build
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@$(ESBUILD) $(EXTENSION)/tests/unit/all.ts --platform=node --outfile=$(EXTENSION_TESTS)/unit.cjs
	HEDDLE="$(abspath $(BUILD)/heddle)" HEDDLE_ROOT="$(CURDIR)" \
		node --test-reporter=spec $(EXTENSION_TESTS)/unit.cjs

build/code-server/bin/node:
	@command -v micromamba >/dev/null || \
		{ echo "This needs micromamba, or CODE_SERVER=prefix of conda-forge's code-server." >&2; exit 1; }
	micromamba create -q -y -p "$(CURDIR)/build/code-server" --override-channels -c conda-forge code-server=4.114

# ONLY=pattern picks tests by name. The screenshots go to build/screenshots.
test-vscode: build/heddle.vsix $(NODE_TOOLS) $(CODE_SERVER)/bin/node
	@scripts/install-dependencies build vscode
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@rm -rf build/screenshots
	@$(ESBUILD) $(EXTENSION)/tests/editor/all.ts --platform=node --external:playwright-core \
		--outfile=$(EXTENSION_TESTS)/editor.cjs
	HEDDLE="$(abspath $(BUILD)/heddle)" HEDDLE_ROOT="$(CURDIR)" CODE_SERVER="$(abspath $(CODE_SERVER))" \
		node --test-reporter=spec $(if $(ONLY),--test-name-pattern='$(ONLY)') $(EXTENSION_TESTS)/editor.cjs
