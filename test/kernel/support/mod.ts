export { cli, jsonLines, startCli } from "../../support/cli.ts";
export { rdma, rdmaJson, RDMAMON, runRdmamon, samplesIn, startRdmamon } from "./commands.ts";
export { type Background, type Outcome, output, run, sh, start } from "./programs.ts";
export * from "./scenes.ts";
export { hostSuite, kernel, kernelSuite, olderThan } from "./suite.ts";
export { sleep, waitFor } from "./wait.ts";
