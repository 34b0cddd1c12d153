// Hosts are never merged: a replay follows one, and the user says which where a capture holds several.
import { RdmamonError } from "../../base/errors.ts";
import { didYouMean } from "../../base/text/suggest.ts";

/** Stands for the host of a capture that names none, such as another program's. */
export const UNNAMED_HOST = "(unnamed)";

export const SEVERAL_HOSTS_ADVICE = "Choose one with --host NAME, or run `rdmamon compare` on all of them.";

const MAX_HOSTS_IN_MESSAGE = 20;

function listHosts(hosts: readonly string[]): string {
  const shown = hosts.slice(0, MAX_HOSTS_IN_MESSAGE).join(", ");
  return hosts.length > MAX_HOSTS_IN_MESSAGE ? `${shown} and ${hosts.length - MAX_HOSTS_IN_MESSAGE} more` : shown;
}

export class SeveralHostsError extends RdmamonError {
  readonly hosts: readonly string[];

  constructor(hosts: readonly string[]) {
    super(
      "invalid",
      `The input holds ${hosts.length} hosts: ${listHosts(hosts)}. ${SEVERAL_HOSTS_ADVICE}`,
    );
    this.hosts = hosts;
  }
}

export function noSuchHost(wanted: string, hosts: readonly string[]): RdmamonError {
  const named = hosts.filter((host) => host !== UNNAMED_HOST);
  const found = named.length === 0 ? "It names no host: leave out --host." : `It holds ${listHosts(named)}.`;
  return new RdmamonError("not_found", `The input has no host "${wanted}".${didYouMean(wanted, named)} ${found}`);
}

/** Decides for each recording in a stream whether it belongs to the host that is being replayed. */
export class HostSelector {
  /** Whether the packets that come now are to be used. */
  isSelected: boolean;
  readonly #wanted: string | undefined;
  readonly #seen = new Set<string>();

  constructor(wanted: string | undefined) {
    this.#wanted = wanted;
    this.isSelected = wanted === undefined || wanted === UNNAMED_HOST;
  }

  /** True once a second host has appeared although none was chosen. Nothing is selected from then on. */
  get isAmbiguous(): boolean {
    return this.#wanted === undefined && this.#seen.size > 1;
  }

  beginRecording(hostname: string = UNNAMED_HOST): void {
    this.#seen.add(hostname);
    this.isSelected = this.#wanted === undefined ? !this.isAmbiguous : hostname === this.#wanted;
  }

  /** Throws unless exactly one host was selected. */
  finish(): void {
    if (this.isAmbiguous) throw new SeveralHostsError([...this.#seen]);
    const wanted = this.#wanted;
    if (wanted !== undefined && wanted !== UNNAMED_HOST && !this.#seen.has(wanted)) {
      throw noSuchHost(wanted, [...this.#seen]);
    }
  }
}
