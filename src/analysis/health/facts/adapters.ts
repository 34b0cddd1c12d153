import { portName } from "../../../base/text/port-name.ts";
import type { Adapter } from "../../../sources/network.ts";
import { textOf } from "../../counters/sysfs-values.ts";
import { readNetdev } from "../../info/netdev.ts";
import { activePorts } from "../like-cards.ts";
import { firstFew } from "../phrases.ts";
import type { Fact, FactContext, Observation } from "../rule.ts";
import { type DetailedPort, DeviceDetails } from "./device-details.ts";

export function activeRocePorts(details: DeviceDetails): DetailedPort[] {
  return activePorts(details.ports).filter(({ isRoce }) => isRoce);
}

/** A line for `notChecked`, if there are any such ports. Soft-RoCE is not expected to lie on a lossless link. */
export function notCheckedOn(ports: readonly DetailedPort[], what: string, why: string): string[] {
  const names = ports.filter(({ device }) => !device.isSoftware).map(({ port }) => portName(port));
  return names.length > 0 ? [`${what} on ${firstFew(names)}: ${why}`] : [];
}

/** The settings of the Ethernet adapters under each active RoCE port, as they are at the end of the window. */
export class AdapterSettings implements Fact {
  /** A port whose netdev cannot be read has no adapters. */
  ports: { detailed: DetailedPort; adapters: Adapter[] }[] = [];
  readonly #details: DeviceDetails;

  constructor({ fact }: FactContext) {
    this.#details = fact(DeviceDetails);
  }

  async finish({ source }: Observation): Promise<void> {
    this.ports = await Promise.all(
      activeRocePorts(this.#details).map(async (detailed) => {
        const { device, port } = detailed;
        const name = textOf(device.sample.files, `ports/${port.port}/bond`) ?? port.netdev;
        const netdev = name === undefined ? undefined : await readNetdev(source, name, []);
        return { detailed, adapters: netdev?.adapters ?? [] };
      }),
    );
  }
}
