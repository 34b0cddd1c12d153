// Which ports --expect-ports is about. A port that the user does not expect may be down, or unlike the others.
import { isActive } from "../../sampling/changes.ts";
import type { Expectations } from "../expectations.ts";
import { groupLikePorts } from "../like-cards.ts";
import type { Fact, FactContext } from "../rule.ts";
import { type DetailedPort, DeviceDetails } from "./device-details.ts";
import { isNamed, PortHistories } from "./port-histories.ts";

export class ExpectedLinks implements Fact {
  readonly #expectations: Expectations;
  readonly #details: DeviceDetails;
  readonly #histories: PortHistories;
  /** The ports' IDs. Undefined where any port may be one that the user needs. */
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
      const counted = this.#countedPorts(expectPorts);
      this.#ids = counted && new Set(counted.map(({ port }) => port.id));
    }
  }

  /** Undefined where the number is reached only by ports of several kinds, since one may stand in for a dead rail. */
  #countedPorts(count: number): DetailedPort[] | undefined {
    const { expectRate = 0 } = this.#expectations;
    const good = this.#details.ports.filter(({ port }) => isActive(port) && (port.speed ?? 0) >= expectRate);
    const kinds = groupLikePorts(good);
    // Too few are another rule's finding, and ports of an unknown model cannot be told apart.
    if (good.length < count || kinds.length === 0) return good;
    const isOnlyKind = kinds.length === 1;
    const enough = kinds.filter((kind) => kind.length >= count && (isOnlyKind || !kind[0].device.isVirtualFunction));
    return enough.length > 0 ? enough.flat() : undefined;
  }
}
