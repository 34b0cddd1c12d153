import { fixture } from "../../../support/fixtures.ts";

/** What iproute2's `rdma` was asked and printed, with the name of the fixture that holds its netlink traffic. */
export const CASES = ["linux-6.1", "linux-7.3"].flatMap((kernel) =>
  JSON.parse(new TextDecoder().decode(fixture(`nldev/${kernel}/cases.json`))).map((recorded) => (
    { ...recorded, capture: `nldev/${kernel}/${recorded.capture}` }
  ))
);
