// ethtool's reasons for a link that is down, in words.
import { ETHTOOL } from "../protocol/schema/generic/ethtool.ts";

const ACRONYMS = /\b(am|bmc|cmis|eeprom|fc|fec|hcd|kr|otp|pcs|rs|alos)\b/g;
/** The kernel begins each substate's name with the initials of its state. */
const STATE_PREFIX = /^(AN|LT|LLM|BSI|CI|MODULE)_/;

function inWords(name: string): string {
  return name.toLowerCase().replaceAll("_", " ").replace(ACRONYMS, (word) => word.toUpperCase());
}

/** Such as "no cable", or "cable issue, unsupported cable". A number is one that this release has no name for. */
export function describeLinkDown(state: string | number, substate?: string | number): string {
  if (typeof state === "number") return `ethtool's reason ${state}`;
  const detail = typeof substate === "string" ? `, ${inWords(substate.replace(STATE_PREFIX, ""))}` : "";
  return `${inWords(state)}${detail}`;
}

/** Whether `describeLinkDown` can have made this text. */
export function isLinkDownReason(text: string): boolean {
  const substates = [undefined, ...Object.values(ETHTOOL.enums).flatMap((names) => Object.keys(names))];
  return /^ethtool's reason \d{1,3}$/.test(text) ||
    Object.keys(ETHTOOL.enums.LinkDownState).some((state) =>
      substates.some((each) => describeLinkDown(state, each) === text)
    );
}
