import { readdirSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { HistoryService } from "../../../src/ui/viewer/history/service.ts";
import { MessageService } from "../../../src/ui/viewer/messages/service.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { seeded } from "../../support/random.ts";

const test = suite("the viewer's workers");
const CAPTURES = ["nldev/linux-7.3", "mad"].flatMap((folder) =>
  readdirSync(fixturePath(folder)).filter((name) => name.endsWith(".pcap")).sort().map((name) => `${folder}/${name}`)
);

function checkFields(fields, size) {
  for (const { label, offset, length, children } of fields) {
    assert.ok(offset >= 0 && length >= 0 && offset + length <= size, `${label} lies outside its message`);
    checkFields(children, size);
  }
}

async function readMessages(file) {
  const service = new MessageService(() => {}), contents = await service.read(file);
  assert.not.match(contents.failure ?? "", "Unexpected");
  const rows = service.rows(0, Infinity);
  assert.is(rows.length, contents.totals.messages);
  for (const { id } of rows) {
    const { fields, bytes } = service.detail(id);
    checkFields(fields, bytes.length);
  }
  assert.is(JSON.parse(await (await service.export("json")).text()).length, rows.length);
  return contents;
}

/** Asks for everything that the page can ask for, and returns how many resources there were. */
async function lookAtEverything(bytes) {
  const file = new Blob([bytes]), { totals, singleGets } = await readMessages(file);
  if (totals.packets === 0) return 0;
  const service = new HistoryService(() => {}), { range, health } = await service.read(file);
  assert.not.match(String(health), "Unexpected");
  service.counterCharts(undefined);
  service.counterRows(0, service.arrangeCounters({ range, withIdle: true }, { filter: "" }).count);
  let resources = 0;
  for (const [kind, { count }] of Object.entries(await service.goTo(undefined, singleGets))) {
    service.resourceRows(kind, 0, service.arrangeResources(kind, { filter: "", isGrouped: true }).count);
    await service.resourceDetail(kind, 0);
    assert.is(JSON.parse(await (await service.exportResources(kind, "json")).text()).length, count);
    resources += count;
  }
  return resources;
}

test("show captures of every kind of request", async () => {
  const oneOfEach = new Map(CAPTURES.map((name) => [name.replace(/-\d{3}-/, ""), name]));
  for (const name of oneOfEach.values()) await lookAtEverything(fixture(name));
});

test("show a resource that was asked for by its number alone", async () => {
  assert.is(await lookAtEverything(fixture("nldev/linux-6.1/rxe-051-res-show-qp-link-rxe01-lqpn-18.pcap")), 1);
});

test("show what they can of captures with wrong bytes", async () => {
  const random = seeded(6);
  for (let round = 0; round < 150; round++) {
    const name = random.pick(CAPTURES), bytes = fixture(name);
    for (let i = 0; i < 1 + bytes.length / 200; i++) bytes[24 + random.below(bytes.length - 24)] = random.below(256);
    await lookAtEverything(bytes).catch((error) => {
      throw Object.assign(error, { message: `Round ${round}, ${name}: ${error.message}` });
    });
  }
});

test.run();
