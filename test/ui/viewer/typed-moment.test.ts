import { suite } from "uvu";
import * as assert from "uvu/assert";
import { formatClock } from "../../../src/ui/viewer/format.ts";
import { parseMoment } from "../../../src/ui/viewer/resources/typed-moment.ts";

const test = suite("a moment that is typed into the viewer");
const at = (time) => Date.parse(`2026-03-${time}Z`);
const OVERNIGHT = [at("01T23:00:00"), at("02T01:00:00")];

const CASES = {
  "23:00:10": "01T23:00:10",
  "0:30": "02T00:30:00",
  " 00:30:00.5 UTC": "02T00:30:00.500",
  "22:00:00": "01T22:00:00",
  "+90s": "01T23:01:30",
  "90": "01T23:01:30",
  "2026-03-01 23:30:00": "01T23:30:00",
  "2026-03-02T01:30:00+02:00": "01T23:30:00",
};

for (const [typed, meant] of Object.entries(CASES)) {
  test(`"${typed}" is ${meant}`, () => assert.is(parseMoment(typed, OVERNIGHT, OVERNIGHT[1]), at(meant)));
}

test("is on the day that is shown, in a capture of several days", () => {
  assert.is(parseMoment("09:00", [at("01T00:00"), at("05T00:00")], at("03T12:00")), at("03T09:00"));
});

test("includes what happened within the millisecond that the page printed", () => {
  const dumped = OVERNIGHT[0] + 1234.567, typed = parseMoment(formatClock(dumped), OVERNIGHT, OVERNIGHT[0]);
  assert.ok(typed >= dumped);
  assert.is(formatClock(typed), formatClock(dumped));
});

test("is refused with the forms that are taken", () => {
  for (const typed of ["soon", "", "24:00:00", "12:60", "+x"]) {
    assert.throws(() => parseMoment(typed, OVERNIGHT, OVERNIGHT[0]), /is not a time\. Write it like 12:00:05, \+12s/);
  }
});

test.run();
