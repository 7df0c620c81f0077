// Drives the packaged extension in a real VS Code. `make test-vscode` runs this.
import { after, before } from "node:test";
import { testDiagnostics } from "./diagnostics";
import { testFunctions } from "./functions";
import { testLogs } from "./logs";
import { testProofs } from "./proofs";
import { testRepairs } from "./repairs";
import { testSetups } from "./setups";
import { Workbench } from "./workbench";

const workbench = new Workbench();
before(() => workbench.start());
after(() => workbench.stop());
for (const define of [
  testDiagnostics,
  testProofs,
  testRepairs,
  testFunctions,
  testLogs,
  testSetups,
]) {
  define(workbench);
}
