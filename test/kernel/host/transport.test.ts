// The transport headers of `decode --packets`, against tshark's reading of the same packets.
import * as assert from "uvu/assert";
import { cli, jsonLines } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { captureOf, TUNNELS } from "../../support/made-up-traffic.ts";
import { hostSuite, output } from "../support/mod.ts";

const test = hostSuite("transport headers against tshark");

const FIELDS = {
  "bth.opcode": ({ bth }) => bth.opcode,
  "bth.padcnt": ({ bth }) => bth.pad,
  "bth.p_key": ({ bth }) => bth.pkey,
  "bth.destqp": ({ bth }) => bth.destination_qp,
  "bth.a": ({ bth }) => bth.ack_request,
  "bth.psn": ({ bth }) => bth.psn,
  // tshark files an atomic's address and key under the RETH.
  "reth.va": ({ reth, atomiceth }) => (reth ?? atomiceth)?.address,
  "reth.r_key": ({ reth, atomiceth }) => (reth ?? atomiceth)?.rkey,
  "reth.dmalen": ({ reth }) => reth?.dma_length,
  "aeth.syndrome": ({ aeth }) => aeth?.syndrome,
  "aeth.msn": ({ aeth }) => aeth?.msn,
  "atomiceth.swapdt": ({ atomiceth }) => atomiceth?.swap_or_add,
  "atomiceth.cmpdt": ({ atomiceth }) => atomiceth?.compare,
  "atomicacketh.origremdt": ({ atomicacketh }) => atomicacketh?.original,
  "deth.q_key": ({ deth }) => deth?.qkey,
  "deth.srcqp": ({ deth }) => deth?.source_qp,
};

/** Newer releases of tshark print a flag as a word. */
const numberOf = (text) => text === "" ? undefined : Number({ True: 1, False: 0 }[text] ?? text);

async function assertSameAsTshark(path) {
  const fields = Object.keys(FIELDS).flatMap((name) => ["-e", `infiniband.${name}`]);
  const options = ["-Y", "infiniband.bth && !icmp", "-T", "fields", "-E", "occurrence=l", "-e", "ip.src", ...fields];
  const expected = output(["tshark", "-r", path, ...options]).split("\n").filter(Boolean)
    .map((line) => line.split("\t")).map(([source, ...values]) => [source, ...values.map(numberOf)]);
  const packets = jsonLines((await cli(["decode", "-j", "--packets", path])).stdout);
  assert.ok(expected.length > 10);
  assert.equal(
    packets.map(({ source, headers }) => [source, ...Object.values(FIELDS).map((of) => of(headers))]),
    expected,
  );
}

test("real traffic, plain and in tunnels", async () => {
  for (const name of ["mixed.sender", "not-ready.receiver", "loss.erspan", "loss.vxlan"]) {
    await assertSameAsTshark(fixturePath(`flows/${name}.pcap.gz`));
  }
});

test("every opcode of RC, UC and UD, made up, through each tunnel in turn", async () => {
  const upTo = (count, first) => Array.from({ length: count }, (_, i) => first + i);
  const opcodes = [...upTo(0x15, 0), 0x16, 0x17, ...upTo(12, 0x20), 0x64, 0x65];
  const packets = opcodes.map((opcode, i) => ({
    opcode,
    qp: 0xabc00 + i,
    psn: 0xfffff0 - i,
    sourceQp: 77,
    msn: i,
    length: 9,
  }));
  // tshark does not know the mirror of Spectrum switches.
  const tunnels = Object.entries(TUNNELS).flatMap(([name, wrap]) => name.includes("Spectrum") ? [] : [wrap]);
  let count = 0;
  const path = Deno.makeTempFileSync({ suffix: ".pcap" });
  try {
    Deno.writeFileSync(path, captureOf(packets, { wrap: (frame) => tunnels[count++ % tunnels.length](frame) }));
    await assertSameAsTshark(path);
  } finally {
    Deno.removeSync(path);
  }
});

test.run();
