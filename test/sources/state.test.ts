import { runInNewContext } from "node:vm";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../src/capture/chunks.ts";
import * as rdmamon from "../../src/mod.ts";
import { INCIDENT, recording } from "./replay/recordings.ts";
import { capture, devices, failureOf, START } from "./replay/script.ts";

const { answerPerfMgt, decodeMad, decodeNetlink, encodeMad, encodeNetlink, readState } = rdmamon;
const test = suite("what the library takes and gives");

const codeOf = async (call) => (await failureOf((async () => await call())())).code;

test("bytes can be an ArrayBuffer or any view, from any realm", async () => {
  const datagram = encodeNetlink({ command: "GET", attributes: { dev_index: 3 } });
  const foreign = runInNewContext(`new ArrayBuffer(${datagram.length})`);
  new Uint8Array(foreign).set(datagram);
  for (const bytes of [datagram.buffer, new DataView(datagram.buffer), new Uint32Array(datagram.buffer), foreign]) {
    assert.equal(decodeNetlink(bytes), decodeNetlink(datagram));
  }
  const mad = encodeMad({ class: 4, method: 1, attribute: 0x12 });
  assert.equal(decodeMad(mad.buffer), decodeMad(mad));
  assert.equal(answerPerfMgt(mad.buffer, {}), answerPerfMgt(mad, {}));
  assert.is((await (await readState(INCIDENT.slice().buffer)).devices()).length, 2);
});

test("what is not bytes, or not a message, is invalid", async () => {
  for (const wrong of ["100000000114050000000000", [16, 0, 0, 0], 7, null, undefined]) {
    for (const call of [decodeNetlink, decodeMad, readState, encodeNetlink, encodeMad, (x) => answerPerfMgt(x, {})]) {
      assert.is(await codeOf(() => call(wrong)), "invalid", `${call.name}(${wrong})`);
    }
  }
  assert.is(await codeOf(() => decodeNetlink(new Uint8Array(16), "rdma")), "invalid");
});

test("a time can be a Date", async () => {
  const bytes = capture(devices("a"), 5, devices("b"));
  assert.is((await (await readState(bytes, { at: new Date(START + 2000) })).devices())[0].name, "a");
  for (const options of [{ at: new Date(NaN) }, { at: 2 }, { at: null }, { host: 1 }, "+2s", new Date(), null]) {
    assert.is(await codeOf(() => readState(bytes, options)), "invalid");
  }
});

test("a wrong kind, device, port, query or pid is invalid", async () => {
  const state = await readState(INCIDENT);
  const [device] = await state.devices();
  const calls = [
    () => state.resources("qps", device),
    () => state.resources("constructor", device),
    () => state.resources("qp", "rxe0"),
    () => state.resources("qp", undefined),
    () => state.resources("qp", device, 1),
    () => state.resources("qp", device, { port: "1" }),
    () => state.resources("pd", device, { raw: true }),
    () => state.port(0, 1),
    () => state.port(device, "1"),
    () => state.counters({ name: "rxe0" }, 1),
    () => state.counters(device),
    () => state.processName("216"),
  ];
  for (const call of calls) assert.is(await codeOf(call), "invalid", String(call));
});

test("changing an answer changes no later one", async () => {
  const state = await readState(INCIDENT);
  const [device] = await state.devices();
  const spoil = (value) => {
    for (const [key, member] of Object.entries(value)) {
      if (typeof member === "object") spoil(member);
      else value[key] = 0;
    }
  };
  for (const ask of [state.system, state.devices, () => state.port(device, 1), () => state.resources("qp", device)]) {
    const expected = structuredClone(await ask());
    spoil(await ask());
    assert.equal(await ask(), expected);
  }
});

test("a recording of sysfs alone has devices, ports and counters", async () => {
  const state = await readState(concat([recording("a", [0]), recording("b", [0], { flaps: 3 })]), { host: "b" });
  const [device] = await state.devices();
  assert.equal([device.name, device.ports, device.attributes.node_guid], ["mlx5_0", [1], 0x0200000000000001n]);
  const { port_state, port_phys_state } = (await state.port(device, 1)).value;
  assert.equal([port_state, port_phys_state], ["ACTIVE", "LINK_UP"]);
  assert.equal([...(await state.counters(device, 1)).value], [["link_downed", 3n], ["out_of_buffer", 7n]]);
  assert.is(await codeOf(() => state.resources("qp", device)), "not_recorded");
  assert.is(await codeOf(() => state.port(device, 2)), "not_recorded");
});

test.run();
