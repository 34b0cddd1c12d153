import type { OptionSpec } from "../../command.ts";

export const NODE_NAME_MAP: OptionSpec = {
  name: "node-name-map",
  value: "FILE",
  help: 'Name nodes by lines such as 0x0002c90300001491 "leaf2", as infiniband-diags do',
};
