import { test } from "uvu";
import * as assert from "uvu/assert";
import type { Finding, Severity } from "../../../src/analysis/verdict/finding.ts";
import { EXIT_CODES, verdictOf } from "../../../src/analysis/verdict/verdict.ts";
import { verdictToJson } from "../../../src/ui/verdict/json.ts";
import { formatVerdict } from "../../../src/ui/verdict/text.ts";

function finding(severity: Severity, more: Partial<Finding> = {}): Finding {
  return { severity, kind: "flap", summary: `A ${severity}.`, evidence: [], advice: "Reseat the cable.", ...more };
}

function firstLine(findings: Finding[], notChecked: string[] = []): string {
  return formatVerdict(verdictOf(findings, notChecked), "RDMA", "2 ports").split("\n")[0];
}

test("the worst finding gives the status and the exit code, and notes change neither", () => {
  const codeOf = (...severities: Severity[]): number =>
    EXIT_CODES[verdictOf(severities.map((severity) => finding(severity))).status];
  assert.equal([codeOf(), codeOf("note"), codeOf("note", "unknown")], [0, 0, 3]);
  assert.equal([codeOf("unknown", "warning"), codeOf("warning", "critical", "note")], [1, 2]);
});

test("only a verdict with no note and nothing unchecked says that nothing is wrong", () => {
  assert.is(firstLine([]), "RDMA OK: Nothing is wrong. (2 ports)");
  assert.is(firstLine([finding("note")]), "RDMA OK: No fault was found, with 1 note. (2 ports)");
  assert.is(firstLine([], ["flaps: no count"]), "RDMA OK: No fault was found, with 1 thing not checked. (2 ports)");
});

test("the first line names the worst finding's place, and names from outside stay text", () => {
  const worst = finding("critical", { host: "n|7", device: "mlx\x1b5", port: 1 });
  const expected = "RDMA CRITICAL: n\\x7c7 mlx\\x1b5/1: A critical. 1 more finding. (2 ports)";
  assert.is(firstLine([finding("warning"), finding("note"), worst]), expected);
});

test("the same advice is given once", () => {
  const text = formatVerdict(verdictOf([finding("warning"), finding("note")]), "RDMA", "2 ports");
  assert.is(text.split("Reseat the cable.").length, 2);
});

test("JSON keeps a command's own members and gives times in ISO 8601", () => {
  const json = JSON.parse(verdictToJson({ ...verdictOf([finding("warning", { first: 0, last: 1500 })]), links: 3 }, 0));
  assert.equal([json.status, json.links, json.findings[0].last], ["warning", 3, "1970-01-01T00:00:01.500000Z"]);
});

test.run();
