// What a capture has lost, so that no answer from it passes for more than it is.
import { plural } from "../../base/text/plural.ts";
import type { Loss } from "../recording/notes.ts";

export type { Loss };

const SYSFS_MEMBER = /"sysfs":\{"device":"([^"\\]*)","part":"(\w+)"/;
const OTHER_MEMBER = /"(processes|sysfs_devices|event|sample|host|network)":/;

/** Tells from what is left of a note what it was about. */
export function lossOfNote(json: Uint8Array): Loss {
  const text = new TextDecoder().decode(json);
  const [, device, part] = SYSFS_MEMBER.exec(text) ?? [];
  if (device !== undefined) return { kind: "note", sysfs: { device, part } };
  return { kind: "note", sysfs: OTHER_MEMBER.test(text) ? undefined : "unknown" };
}

/** One thing that the answers lack, in the words for standard error and for a verdict's `not_checked`. */
export interface Gap {
  remark: string;
  notChecked?: string;
}

/** The losses that a replay has passed. */
export class LossTally {
  messages = 0;
  notes = 0;
  lacksStart = false;

  add({ kind, count = 1 }: Loss): void {
    if (kind === "message") this.messages += count;
    else if (kind === "note") this.notes += count;
    else this.lacksStart = true;
  }

  gaps(): Gap[] {
    const gaps: Gap[] = [];
    if (this.lacksStart) {
      const lacking = "owners, resources and sysfs files that did not change afterwards";
      gaps.push({
        remark: `The start of the recording is missing, and with it the host's name and the ${lacking}. ` +
          "Cut recordings with `rdmamon extract`.",
        notChecked: `${lacking}: the start of the recording is missing`,
      });
    }
    if (this.messages > 0) {
      gaps.push({
        remark: `${plural(this.messages, "message is", "messages are")} malformed; \`rdmamon decode\` shows where.`,
        notChecked: `${plural(this.messages, "netlink message")}: cut short or malformed in the capture`,
      });
    }
    if (this.notes > 0) {
      const readings = `${plural(this.notes, "reading")} of sysfs or of processes`;
      gaps.push({
        remark: `The recording has lost ${readings}, as a snap length would cut them.`,
        notChecked: `${readings}: cut short or malformed in the capture`,
      });
    }
    return gaps;
  }
}
