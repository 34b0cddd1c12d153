/** The kinds of finding that a wire capture can give. They stand apart so that `check` knows them without the analysis. */
export const WIRE_FINDING_KINDS = [
  "flow_remote_access",
  "flow_invalid_request",
  "flow_remote_operation",
  "flow_path_mtu",
  "flow_psn_reused",
  "flow_no_answer",
  "flow_loss",
  "flow_not_ready",
  "flow_reordering",
  "flow_congestion",
  "flow_paused",
  "flow_one_path",
  "flows_unseen",
  "connect_failed",
] as const;

export type WireFindingKind = (typeof WIRE_FINDING_KINDS)[number];
