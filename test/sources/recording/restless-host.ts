// A made-up host whose counters do all that can break a series: they pause, fall, leap, fail, come and go.
import { concat } from "../../../src/capture/chunks.ts";
import { RecordingWriter } from "../../../src/sources/recording/writer.ts";
import { seeded } from "../../support/random.ts";
import { devices, exchange, START } from "../replay/script.ts";

const NAMES = ["mlx5_0", "mlx5_1"];

/** One reading in `calm` is an odd one. The same seed gives the same readings. */
export function recordRestlessHost({ seed, samples, writesRises, calm = 25 }) {
  const random = seeded(seed), blocks = [], values = new Map();
  const writer = new RecordingWriter((bytes) => blocks.push(bytes), true, writesRises);
  const isOdd = () => random.below(calm) === 0;
  let microseconds = START * 1000, offset = 0, seq = 0;
  const now = () => {
    microseconds += 1 + random.below(900);
    if (isOdd() && isOdd()) offset += 5000;
    return { time: microseconds / 1000 + offset, clock: microseconds / 1000 };
  };
  const count = (key) => {
    const next = (values.get(key) ?? 2n ** 60n) + BigInt(random.below(3) * random.below(1000));
    values.set(key, isOdd() ? [0n, 2n ** 63n, next - next / 10n ** 6n][random.below(3)] : next);
    return values.get(key);
  };
  const some = (...names) => names.filter(() => !isOdd());
  const send = (datagrams, isDump) => writer.exchange(datagrams.map((bytes) => ({ stamp: now(), bytes })), isDump);

  writer.start(now(), { hostname: "node07" });
  for (let sample = 1; sample <= samples; sample++) {
    microseconds = (START + sample * 1000) * 1000;
    send(devices(...NAMES), true);
    writer.sysfsDevices(now(), some(...NAMES));
    for (const [dev_index, name] of NAMES.entries()) {
      const link = { dev_index, port_index: 1 }, netdev = `eth${dev_index}`;
      const stat_hwcounters = some("rx_write_requests", "np_cnp_sent").map((counter) => (
        { stat_hwcounter_entry_name: counter, stat_hwcounter_entry_value: count(`${name} ${counter}`) }
      ));
      send(exchange("STAT_GET", link, [{ ...link, stat_hwcounters }], { seq: 100 + ++seq }), false);
      const info = { "ports/1/state": isOdd() ? "1: DOWN" : "4: ACTIVE" };
      writer.sysfs(name, "info", { ...now(), value: info });
      const files = some("ports/1/counters/port_rcv_data", "ports/1/counters/port_xmit_wait", "7").map((path) => [
        path,
        isOdd() ? [{ error: "EIO" }, "007", "N/A"][random.below(3)] : `${count(`${name} ${path}`)}`,
      ]);
      writer.sysfs(name, "counters", { ...now(), took: random.below(99) / 10, value: Object.fromEntries(files) });
      const counters = some("rx_discards", "rx_crc_errors").map((name) => ({ name, value: count(netdev + name) }));
      const outcome = isOdd() ? { error: { code: "not_found" } } : { value: [{ adapter: netdev, counters }] };
      writer.network(now(), { topic: "counters", netdev }, outcome);
    }
    writer.endSample(now(), START + sample * 1000);
  }
  writer.flush();
  return concat(blocks);
}
