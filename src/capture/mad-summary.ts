import { Counts } from "./counts.ts";
import type { Totals } from "../protocol/core/capture-decoder.ts";
import type { MadMessage } from "../protocol/messages.ts";
import { CNP_OPCODES, nakName, opcodeName } from "../protocol/schema/transport.ts";
import { type ConnectSummary, ConnectTracker } from "../protocol/mad/connects.ts";

/** The part of a capture's summary that is about RoCE and InfiniBand. */
export interface FabricSummary {
  /** MADs by class, method and attribute. */
  mads: Record<string, number>;
  /** Replies with a status, by attribute and status. */
  mad_errors: Record<string, number>;
  /** Of the whole capture. */
  mad_requests: Pick<Totals["mads"], "requests" | "retries" | "unanswered" | "first_unanswered">;
  connects: ConnectSummary;
  /** The packets of the whole capture. `opcodes` leaves out the MADs. */
  transport: {
    packets: number;
    opcodes: { opcode: number; name: string; packets: number }[];
    cnps: number;
    naks: Record<string, number>;
    ecn_marked: number;
  };
}

function hexOf(value: number, digits: number): string {
  return `0x${value.toString(16).padStart(digits, "0")}`;
}

function transportOf({ packets, opcodes, naks, ecn_marked }: Totals["transport"]): FabricSummary["transport"] {
  return {
    packets,
    opcodes: opcodes.map(({ id, packets }) => ({ opcode: id, name: opcodeName(id), packets })),
    cnps: opcodes.filter(({ id }) => CNP_OPCODES.includes(id)).reduce((sum, { packets }) => sum + packets, 0),
    naks: Object.fromEntries(naks.map(({ id, packets }) => [nakName(id), packets])),
    ecn_marked,
  };
}

export class MadSummary {
  readonly #kinds = new Counts();
  readonly #errors = new Counts();
  readonly #connects = new ConnectTracker();
  readonly #followsConnects: boolean;

  /** A filter that hides some of a connect's messages would make its outcome false, so then none is given. */
  constructor(commands: readonly string[] = []) {
    this.#followsConnects = commands.length === 0 || commands.some((name) => /^(mad|cm)$/i.test(name));
  }

  add(mad: MadMessage): void {
    const madClass = mad.class_name ?? hexOf(mad.class, 2), attribute = mad.attribute_name ?? hexOf(mad.attribute, 4);
    this.#kinds.add(`${madClass} ${mad.method_name ?? hexOf(mad.method, 2)} ${attribute}`);
    if (mad.status_name !== "OK") {
      this.#errors.add(`${madClass} ${attribute} ${mad.status_name ?? hexOf(mad.status, 4)}`);
    }
    if (this.#followsConnects) this.#connects.add(mad);
  }

  finish({ mads: { requests, retries, unanswered, first_unanswered }, transport }: Totals): FabricSummary {
    return {
      mads: this.#kinds.toRecord(),
      mad_errors: this.#errors.toRecord(),
      mad_requests: { requests, retries, unanswered, first_unanswered },
      connects: this.#connects.summary(),
      transport: transportOf(transport),
    };
  }
}
