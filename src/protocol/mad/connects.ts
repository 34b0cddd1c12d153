// Follows connection management's messages to the outcome of each connect.
import type { MadMessage } from "../messages.ts";
import { MAD_ENUMS } from "../schema/mad.ts";

/** `accepted`: the server said yes, and the capture does not show the client's confirmation. */
export type ConnectOutcome = "established" | "accepted" | "rejected" | "unanswered";

export interface Connect {
  frame: number;
  time: string | null;
  /** With its port, where the connect is to an IP service. */
  client: string;
  server: string;
  service_id?: string;
  client_qpn?: number;
  server_qpn?: number;
  path_mtu?: number;
  tries: number;
  outcome: ConnectOutcome;
  rejected_by?: "client" | "server";
  reason?: string | number;
  /** The likely cause of a failure, in words. */
  why?: string;
}

export interface ConnectSummary {
  outcomes: Record<ConnectOutcome, number>;
  /** In capture order. Of very many, the latest and the first failures. */
  list: Connect[];
}

const CAUSES: Readonly<Record<string, string>> = {
  INVALID_SERVICE_ID: "nothing listens on that port",
  CONSUMER_DEFINED: "the application refused, or has no listener for that address",
  TIMEOUT: "that side stopped waiting",
  STALE_CONN: "that side still holds an earlier connection with this QP number",
  NO_QP: "no QP is available",
  NO_RESOURCES: "that side is out of resources",
  INVALID_MTU: "the path MTU is not supported",
  INVALID_GID: "the GID is not one of that port's, or has no route back",
  INVALID_COMM_ID: "that side does not know this connection",
  INSUFFICIENT_RESP_RESOURCES: "more RDMA reads in flight were asked for than it allows",
  UNSUPPORTED: "nothing serves this kind of request",
  REJECTED: "the application refused",
};

const MAX_CONNECTS = 20_000, MAX_EARLIER_FAILURES = 10_000;

/** A server repeats its REP until the RTU or the first data arrives. One repeat may be a single lost packet. */
const MIN_REPLIES_IN_VAIN = 3;
const REPLIED_IN_VAIN = "the server kept repeating its reply, so that or the client's RTU does not get through";

export function hasFailed({ outcome, why }: Connect): boolean {
  return outcome === "rejected" || outcome === "unanswered" || why === REPLIED_IN_VAIN;
}

function endpoint(fallback: string | undefined, ip: string | undefined, port: number | undefined): string {
  if (ip === undefined) return fallback ?? "";
  return `${ip.includes(":") ? `[${ip}]` : ip}:${port}`;
}

// Only one side may send a global header, so the LID is the surer name.
const sentBy = (mad: MadMessage, id?: number): string => `${mad.source_lid ?? mad.source} ${id}`;
const sentTo = (mad: MadMessage, id?: number): string => `${mad.destination_lid ?? mad.destination} ${id}`;

function isOpen(connect: Connect | undefined): connect is Connect {
  return connect?.outcome === "unanswered" || connect?.outcome === "accepted";
}

function settle(connect: Connect | undefined, outcome: ConnectOutcome, details: Partial<Connect> = {}): void {
  if (isOpen(connect)) Object.assign(connect, { outcome, why: undefined }, details);
}

function reject(connect: Connect | undefined, side: "client" | "server", reason?: string | number): void {
  if (side === "client" && connect?.outcome === "unanswered" && reason === "TIMEOUT") {
    connect.why = "the client gave up waiting";
  } else {
    settle(connect, "rejected", { rejected_by: side, reason, why: CAUSES[reason ?? ""] });
  }
}

export class ConnectTracker {
  /** By the client's address and communication ID. */
  readonly #followed = new Map<string, Connect>();
  readonly #replies = new WeakMap<Connect, number>();
  readonly #earlier: Connect[] = [];
  readonly #earlierOutcomes: Record<ConnectOutcome, number> = {
    established: 0,
    accepted: 0,
    rejected: 0,
    unanswered: 0,
  };

  add(mad: MadMessage): void {
    if (mad.class !== MAD_ENUMS.Class.CM || mad.copy) return;
    const { LocalCommID, RemoteCommID, RequestID, LocalQPN, Reason, Status } = mad.fields;
    const asClient = this.#followed.get(sentBy(mad, LocalCommID));
    const asServer = this.#followed.get(sentTo(mad, RemoteCommID ?? RequestID));
    switch (mad.attribute_name) {
      case "REQ":
      case "SIDR_REQ":
        return this.#begin(mad, sentBy(mad, LocalCommID ?? RequestID));
      case "MRA":
        if (asServer?.outcome === "unanswered") asServer.why = "the server asked for more time, then never decided";
        return;
      case "REP":
        return this.#accept(asServer, LocalQPN);
      case "RTU":
        return settle(asClient, "established");
      case "DREQ":
        // Data can establish a connection whose RTU was lost.
        for (const connect of [asClient, asServer]) if (connect?.outcome === "accepted") settle(connect, "established");
        return;
      case "REJ":
        return isOpen(asServer) ? reject(asServer, "server", Reason) : reject(asClient, "client", Reason);
      case "SIDR_REP":
        if (Status === "OK") settle(asServer, "established", { server_qpn: LocalQPN });
        else reject(asServer, "server", Status);
    }
  }

  #accept(connect: Connect | undefined, qpn: number | undefined): void {
    if (!connect) return;
    const replies = (this.#replies.get(connect) ?? 0) + 1;
    this.#replies.set(connect, replies);
    const why = replies >= MIN_REPLIES_IN_VAIN ? REPLIED_IN_VAIN : "the client's RTU is not in the capture";
    settle(connect, "accepted", { server_qpn: qpn, why });
  }

  #begin({ frame, time, source, destination, retry, fields }: MadMessage, key: string): void {
    const known = this.#followed.get(key);
    if (known && retry) return void known.tries++;
    if (known) this.#retire(key, known);
    if (this.#followed.size >= MAX_CONNECTS) {
      for (const [oldKey, old] of [...this.#followed].slice(0, MAX_CONNECTS / 2)) this.#retire(oldKey, old);
    }
    this.#followed.set(key, {
      frame,
      time,
      client: endpoint(source, fields.SourceIP, fields.SourcePort),
      server: endpoint(destination, fields.DestinationIP, fields.DestinationPort),
      service_id: fields.ServiceID,
      client_qpn: fields.LocalQPN,
      path_mtu: fields.PathMTU,
      tries: 1,
      outcome: "unanswered",
    });
  }

  #retire(key: string, connect: Connect): void {
    this.#followed.delete(key);
    this.#earlierOutcomes[connect.outcome]++;
    // Successes stay listed only in a small capture, where one is retired because its ID came again.
    const hasRoom = connect.outcome === "established"
      ? this.#earlier.length + this.#followed.size < MAX_EARLIER_FAILURES / 2
      : this.#earlier.length < MAX_EARLIER_FAILURES;
    if (hasRoom) this.#earlier.push(connect);
  }

  summary(): ConnectSummary {
    const outcomes = { ...this.#earlierOutcomes };
    for (const { outcome } of this.#followed.values()) outcomes[outcome]++;
    return { outcomes, list: [...this.#earlier, ...this.#followed.values()].sort((a, b) => a.frame - b.frame) };
  }
}
