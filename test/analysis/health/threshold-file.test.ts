import { test } from "uvu";
import * as assert from "uvu/assert";
import { formatThresholds, parseThresholds } from "../../../src/analysis/health/threshold-file.ts";
import { DEFAULT_THRESHOLDS } from "../../../src/analysis/health/rules.ts";
import { SOURCES } from "../../../src/analysis/health/thresholds.ts";
import { savedTextDecoder } from "../../../src/base/text/saved.ts";

const decodeSavedText = (bytes) => savedTextDecoder(bytes).decode(bytes);
const rules = (thresholds) => thresholds.map(({ name, level, limit }) => JSON.stringify([name, level, limit])).sort();
const read = (text) => rules(parseThresholds(text, "limits"));
const PLAIN = "symbol_error critical 60/h\nRNR sent warning 2.5/s\ncongestion off\ndevice_limit warning 70%\n";
const utf16 = (text) => new Uint8Array(Uint16Array.from(`\ufeff${text}`, (unit) => unit.charCodeAt(0)).buffer);

test("every default cites a source, and what is printed reads back the same", () => {
  assert.ok(DEFAULT_THRESHOLDS.every(({ source }) => SOURCES[source]));
  assert.equal(read(formatThresholds(DEFAULT_THRESHOLDS)), rules(DEFAULT_THRESHOLDS));
  const changed = parseThresholds(`${PLAIN}hw_counters/odd one warning 1`, "limits");
  assert.equal(read(formatThresholds(changed)), rules(changed));
});

test("a line replaces its default and leaves the others", () => {
  const parsed = parseThresholds(PLAIN, "limits"), limits = (name) => parsed.filter((row) => row.name === name);
  assert.equal(limits("symbol_error"), [
    { name: "symbol_error", level: "critical", limit: { over: 60, per: "h" }, source: "limits:1" },
  ]);
  assert.equal(limits("device_limit").map(({ limit }) => limit.over), [95, 70]);
});

for (
  const [how, text] of Object.entries({
    "CRLF": PLAIN.replaceAll("\n", "\r\n"),
    "CR alone": PLAIN.replaceAll("\n", "\r"),
    "a byte order mark": decodeSavedText(new TextEncoder().encode(`\ufeff${PLAIN}`)),
    "UTF-16": decodeSavedText(utf16(PLAIN)),
    "blank lines and comments": `# ours\n\n${PLAIN.replaceAll("\n", "  # why\n \t\n")}`,
    "upper case": PLAIN.toUpperCase(),
    "tabs and no-break spaces": PLAIN.replaceAll(" ", "\t\u00a0"),
    "a spreadsheet's cells": 'name;level;limit\n"symbol_error";"critical";"60/h"\n;;\nRNR sent;warning;2.5/s\n' +
      "congestion,off,\ndevice_limit,warning,70%",
    "other words": "counters/symbol_error: crit > 60 per hour\nrnr sent warn 2.5/sec\ncongestion = off\n" +
      "Device-Limit warning 70 %",
  })
) test(`the file is the same with ${how}`, () => assert.equal(read(text), read(PLAIN)));

for (
  const [line, message] of [
    ["symbol_eror critical 1", 'Did you mean "symbol_error"?'],
    ["frobnications warning 1", "write hw_counters/frobnications"],
    ["loss 10/s", "is not NAME warning LIMIT"],
    ["loss warning 1,500/s", "ambiguous"],
    ["loss warning 5/fortnight", "a rate such as 10/s"],
    ["loss warning -1", "no limit for loss"],
    ["loss warning 5% and 1/s", "no limit for loss"],
    ["device_limit warning 0.8", "a percentage"],
    ["qp_error warning 1/s", "a count"],
    ["FLAP critical 3", "another critical limit at limits:1"],
    [`loss warning ${"1".repeat(500)}`, "too long"],
  ]
) {
  test(`"${line.slice(0, 40)}" is refused by its line`, () => {
    const isNamed = (error) => error.message.startsWith("limits, line 3: ") && error.message.includes(message);
    assert.throws(() => read(`flap critical 2\n\n${line}`), isNamed);
  });
}

test.run();
