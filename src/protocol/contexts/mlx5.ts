// The meaning of mlx5's contexts.
import { ACCESS_MODES } from "../schema/contexts/mlx5.ts";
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

const ACCESS_FIELDS = { local_write: "lw", remote_read: "rr", remote_write: "rw", atomic: "a" };

function mlx5Queue(fields: FieldLookup, queue: string, size: string, producer: string, consumer: string): ContextQueue {
  return queueOf(queue, fields.number(size)!, fields.number(producer)!, fields.number(consumer)!);
}

function qpQueues(fields: FieldLookup): ContextQueue[] {
  const queues: ContextQueue[] = [];
  if (fields.number("no_sq") === 0) {
    queues.push(mlx5Queue(fields, "send", "log_sq_size", "sw_sq_wqebb_counter", "hw_sq_wqebb_counter"));
  }
  if (fields.valueName("rq_type") === "NON_ZERO_RQ") {
    queues.push(mlx5Queue(fields, "receive", "log_rq_size", "sw_rq_counter", "hw_rq_counter"));
  }
  return queues;
}

function qpMeaning(fields: FieldLookup): ContextMeaning {
  const state = qpState(fields.valueName("state"));
  const type = fields.valueName("st");
  return {
    state,
    type,
    ...pathMeaning({
      qpn: fields.number("remote_qpn"),
      gid: fields.nonzeroBytes("primary_address_path.rgid_rip"),
      lid: fields.number("primary_address_path.rlid"),
      mtuCode: fields.number("mtu"),
      gidIndex: fields.number("primary_address_path.src_addr_index"),
    }),
    ...hasRetries(state, type) && {
      retries: retryCount(fields.number("retry_count"), fields.number("cur_retry_count")),
      rnr_retries: retryCount(fields.number("rnr_retry"), fields.number("cur_rnr_retry")),
    },
    syndrome: fields.valueName("qpc_data_extension.error_syndrome.syndrome"),
    queues: qpQueues(fields),
  };
}

function mrMeaning(fields: FieldLookup): ContextMeaning {
  return {
    state: fields.number("free") ? "FREE" : "VALID",
    address: fields.bigint("start_addr"),
    // With `length64` the key spans the whole address space, whatever `len` holds.
    length: fields.number("length64") ? 1n << 64n : fields.bigint("len"),
    access: Object.entries(ACCESS_FIELDS).filter(([, field]) => fields.number(field)).map(([access]) => access),
    access_mode: ACCESS_MODES[fields.number("access_mode_4_2")! << 2 | fields.number("access_mode_1_0")!],
  };
}

export const MLX5_MEANINGS: Readonly<Partial<Record<ContextKind, (fields: FieldLookup) => ContextMeaning>>> = {
  qp: qpMeaning,
  cq: (fields) => ({
    state: fields.valueName("status"),
    queues: [mlx5Queue(fields, "completion", "log_cq_size", "producer_counter", "consumer_counter")],
  }),
  mr: mrMeaning,
};
