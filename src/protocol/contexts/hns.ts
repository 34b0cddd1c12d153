// The meaning of hns's contexts. Linux 6.1's form has only some of the fields.
import type { ContextKind } from "../schema/contexts/types.ts";
import type { FieldLookup } from "./fields.ts";
import {
  type ContextMeaning,
  type ContextQueue,
  hasRetries,
  pathMeaning,
  qpState,
  queueOf,
  retryCount,
} from "./meaning.ts";

const ACCESS_FIELDS = { local_write: "lw_en", remote_read: "rr_en", remote_write: "rw_en", atomic: "atomic_en" };

function hnsQueue(fields: FieldLookup, queue: string, shiftField: string, prefix: string): ContextQueue {
  const producer = fields.number(`${prefix}producer_idx`)!;
  const consumer = fields.number(`${prefix}consumer_idx`)!;
  return queueOf(queue, fields.number(shiftField)!, producer, consumer);
}

function qpMeaning(fields: FieldLookup): ContextMeaning {
  const state = qpState(fields.valueName("qp_st"));
  // The driver first writes a QP's context on the way to INIT.
  if (state === "RESET" && !fields.number("dqpn")) return { state };
  const type = fields.valueName("tst");
  const queues = [hnsQueue(fields, "send", "sq_shift", "sq_")];
  if (fields.number("srq_en") === 0 && type !== "XRC") queues.push(hnsQueue(fields, "receive", "rq_shift", "rq_"));
  return {
    state,
    type,
    ...pathMeaning({
      qpn: fields.number("dqpn"),
      gid: fields.nonzeroBytes("dgid"),
      mtuCode: fields.number("mtu"),
      gidIndex: fields.number("gmv_idx"),
    }),
    ...hasRetries(state, type) && {
      retries: retryCount(fields.number("retry_num_init"), fields.number("retry_cnt")),
      rnr_retries: retryCount(fields.number("rnr_num_init"), fields.number("rnr_cnt")),
    },
    queues,
  };
}

function mrMeaning(fields: FieldLookup): ContextMeaning {
  const granted = Object.entries(ACCESS_FIELDS).filter(([, field]) => fields.number(field));
  return {
    state: fields.valueName("st"),
    address: fields.bigint("va"),
    length: fields.bigint("len_h")! << 32n | fields.bigint("len_l")!,
    access: fields.number("lw_en") === undefined ? undefined : granted.map(([access]) => access),
  };
}

export const HNS_MEANINGS: Readonly<Record<ContextKind, (fields: FieldLookup) => ContextMeaning>> = {
  qp: qpMeaning,
  cq: (fields) => ({
    number: fields.number("cqn"),
    state: fields.valueName("cq_st"),
    queues: [hnsQueue(fields, "completion", "shift", "cq_")],
  }),
  mr: mrMeaning,
  srq: (fields) => ({
    number: fields.number("srqn"),
    state: fields.valueName("srq_st"),
    queues: [hnsQueue(fields, "receive", "shift", "")],
  }),
};
