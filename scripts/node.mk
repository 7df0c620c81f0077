# The pinned TypeScript, ESLint and browser driver. A target that needs them depends on this.
NODE_TOOLS := node_modules/.package-lock.json

$(NODE_TOOLS): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
