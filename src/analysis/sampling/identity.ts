// Which device or port of one sample is which of the next, through renames and when a device is added again.

export interface DeviceMarks {
  name: string;
  /** Netlink's index, where netlink shows the device. */
  index?: number;
  guid?: string;
}

export interface DeviceIdentity {
  /** Stays through a rename. A device that is added again gets another, where netlink is there to tell. */
  key: string;
  /** Its GUID, unless that is zero or shared. */
  guid?: string;
}

export interface PortMarks {
  /** Its device's key and its number. */
  key: string;
  guid?: string;
  device: string;
  port: number | null;
}

export interface PortIdentity {
  /** Stays through renames, and when the device is removed and added again. */
  id: number;
  /** Its device was removed and added again since the port was last seen. */
  readded: boolean;
}

interface KnownPort extends PortMarks {
  id: number;
  /** Its device was not even listed in some sample since it was last seen. */
  wasGone: boolean;
}

/** Ports that have gone are remembered up to this number, so that churn does not grow memory. */
const MAX_ABSENT_PORTS: number = 256;

/** For the devices of one sample. Without netlink's index, a GUID follows a device through a rename. */
export function identifyDevices(devices: readonly DeviceMarks[]): DeviceIdentity[] {
  const holders = new Map<string | undefined, number>();
  for (const { guid } of devices) holders.set(guid, (holders.get(guid) ?? 0) + 1);
  return devices.map(({ name, index, guid }) => {
    const isUnique = guid !== undefined && /[1-9a-f]/.test(guid) && holders.get(guid) === 1;
    const withoutIndex = isUnique ? `guid ${guid}` : `name ${name}`;
    return { key: index === undefined ? withoutIndex : `index ${index}`, guid: isUnique ? guid : undefined };
  });
}

/** Gives each port a number that it keeps for as long as it is watched. */
export class PortIdentities {
  #known: KnownPort[] = [];
  #nextId: number = 0;

  /**
   * `present` has the identity of each of `ports`, in order. `absent` has the ids of those that were seen before and
   * are not among them. `listed` names the sample's devices, also those whose ports could not be read.
   */
  update(ports: readonly PortMarks[], listed: readonly string[]): { present: PortIdentity[]; absent: number[] } {
    const unmatched = new Map(this.#known.map((known) => [known.key, known]));
    const claim = (known: KnownPort | undefined): KnownPort | undefined => {
      if (known) unmatched.delete(known.key);
      return known;
    };
    const claimBy = (mark: "guid" | "device", port: PortMarks): KnownPort | undefined => {
      if (!port[mark]) return undefined;
      return claim([...unmatched.values()].find((old) => old[mark] === port[mark] && old.port === port.port));
    };
    // The surest mark goes first for all ports, so that two devices that swap names are not confused.
    const byKey = ports.map(({ key }) => claim(unmatched.get(key)));
    const byGuid = ports.map((port, i) => byKey[i] ?? claimBy("guid", port));
    const matches = ports.map((port, i) => byGuid[i] ?? claimBy("device", port));

    const present = matches.map((known, i): PortIdentity => ({
      id: known?.id ?? this.#nextId++,
      readded: known !== undefined && (known.key !== ports[i].key || known.wasGone),
    }));
    const absent = [...unmatched.values()].slice(0, MAX_ABSENT_PORTS);
    for (const known of absent) known.wasGone ||= !listed.includes(known.device);
    this.#known = [
      ...ports.map(({ key, guid, device, port }, i) => ({
        key,
        guid,
        device,
        port,
        id: present[i].id,
        wasGone: false,
      })),
      ...absent,
    ];
    return { present, absent: absent.map(({ id }) => id) };
  }
}
