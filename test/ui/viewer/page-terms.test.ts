import { suite } from "uvu";
import * as assert from "uvu/assert";
import { describeOtherFormat } from "../../../src/capture/formats.ts";
import { SeveralHostsError } from "../../../src/sources/replay/hosts.ts";
import { adviceInPageTerms, inPageTerms } from "../../../src/ui/viewer/page-terms.ts";
import { explain } from "../../../src/ui/viewer/rpc.ts";

const test = suite("the CLI's sentences on the viewer's page");

test("lose the advice to give an option", () => {
  assert.is(
    inPageTerms("No reply came from 192.0.2.1. Raise --timeout to 2.5. Or run `rdmamon perf --details`."),
    "No reply came from 192.0.2.1. Or run `rdmamon perf --details`.",
  );
  assert.not.match(explain(new SeveralHostsError(["a", "b"])), "--host");
});

test("name the program where they name one of its commands", () => {
  assert.match(inPageTerms(describeOtherFormat(new TextEncoder().encode("hello"))), "`rdmamon decode --hex`");
});

test("say of a finding's options that they are the command line's", () => {
  assert.is(adviceInPageTerms("Give --expect-ports."), "Give --expect-ports. (Options are for the command line.)");
  assert.is(adviceInPageTerms("Run `rdmamon ps --connections`."), "Run `rdmamon ps --connections`.");
});

test("are otherwise left alone", () => {
  for (const text of ["a--b is no capture. Try `x -- y`", "An odd ` mark. Then more.", "--x.pcap is empty."]) {
    assert.is(inPageTerms(text), text);
  }
});

test.run();
