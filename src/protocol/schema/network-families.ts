import { ETHTOOL } from "./generic/ethtool.ts";
import { NLCTRL } from "./generic/nlctrl.ts";
import type { NetworkFamilyName } from "./network-messages.ts";
import { DCB } from "./route/dcb.ts";
import { LINK_KINDS } from "./route/link-kinds.ts";
import { LINK } from "./route/link.ts";
import { NEIGHBOUR } from "./route/neighbour.ts";
import { ROUTING } from "./route/routing.ts";
import type { Family } from "./tlv.ts";

function merge(parts: Family[]): Family {
  return {
    enums: Object.assign({}, ...parts.map(({ enums }) => enums)),
    structs: Object.assign({}, ...parts.map(({ structs }) => structs)),
    sets: Object.assign({}, ...parts.map(({ sets }) => sets)),
  };
}

/** A function, so that a bundle that only decodes leaves these tables out: the core has its own copy. */
export function networkFamilies(): Record<NetworkFamilyName, Family> {
  return { route: merge([LINK, LINK_KINDS, ROUTING, NEIGHBOUR, DCB]), nlctrl: NLCTRL, ethtool: ETHTOOL };
}
