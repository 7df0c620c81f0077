// For the HTML report's script and its tests. The extension has a configuration of its own.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(js.configs.recommended, typescript.configs.recommended, {
    rules: {
        curly: "error",
        eqeqeq: "error",
        "max-len": ["error", { code: 100 }],
        "no-restricted-properties": [
            "error",
            ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
                property,
                message: "The user's text must stay text.",
            })),
        ],
        "no-undef": "off", // tsc checks that, and knows the globals.
    },
});
