// Which ports --expect-ports is about. A port that the user does not expect may be down, or unlike the others.
import { isActive } from "../../sampling/changes.ts";
import type { Expectations } from "../expectations.ts";
import { groupLikePorts } from "../like-cards.ts";
import type { Fact, FactContext } from "../rule.ts";
import { type DetailedPort, DeviceDetails } from "./device-details.ts";
import { isNamed, PortHistories } from "./port-histories.ts";

/** A card that was replaced can have another board ID than the other rails. */
function shareTheirChip(ports: readonly DetailedPort[]): boolean {
  const chips = ports.map(({ device, port }) =>
    `${device.identity.model} ${port.linkLayer} ${device.isVirtualFunction}`
  );
  return new Set(chips).size === 1;
}

export class ExpectedLinks implements Fact {
  readonly #expectations: Expectations;
  readonly #details: DeviceDetails;
  readonly #histories: PortHistories;
  /** The ports' IDs. Undefined without --expect-ports. */
  #ids: ReadonlySet<number> | undefined;

  constructor({ settings, fact }: FactContext) {
    this.#expectations = settings;
    this.#details = fact(DeviceDetails);
    this.#histories = fact(PortHistories);
  }

  has({ id }: { id: number }): boolean {
    return this.#ids?.has(id) ?? true;
  }

  finish(): void {
    const { expectPorts } = this.#expectations;
    if (typeof expectPorts === "object") {
      const named = this.#histories.current.filter((history) => expectPorts.some((word) => isNamed(history, word)));
      this.#ids = new Set(named.map(({ port }) => port.id));
    } else if (expectPorts !== undefined) {
      this.#ids = new Set(this.#countedPorts(expectPorts).map(({ port }) => port.id));
    }
  }

  #countedPorts(count: number): DetailedPort[] {
    const { expectRate = 0 } = this.#expectations;
    const { ports } = this.#details;
    const good = ports.filter(({ port }) => isActive(port) && (port.speed ?? 0) >= expectRate);
    // Too few are another rule's finding.
    if (good.length < count || (good.length === count && shareTheirChip(good))) return good;
    const kindsThatCouldBeMeant = (among: DetailedPort[]): DetailedPort[] =>
      groupLikePorts(among).filter((kind) => kind.length >= count && !kind[0].device.isVirtualFunction).flat();
    const rails = kindsThatCouldBeMeant(good);
    // Where it takes several kinds to reach the number, a port of one may be standing in for a dead rail of another.
    return rails.length > 0 ? rails : [...good, ...kindsThatCouldBeMeant(ports)];
  }
}
