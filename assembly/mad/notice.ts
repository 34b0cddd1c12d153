// Which of a Notice's fields its trap has.
import { Condition } from "../generated/layouts";
import { Trap } from "../generated/mad";
import { Notice } from "../generated/mad-fields";

/** The condition of the fields that only this trap and related traps have. */
function detailsOf(trap: u32): Condition {
  if (trap >= <u32>Trap.GID_IN_SERVICE && trap <= <u32>Trap.MULTICAST_GROUP_DELETED) return Condition.TrapGid;
  if (trap >= <u32>Trap.LINK_INTEGRITY && trap <= <u32>Trap.FLOW_CONTROL_WATCHDOG) return Condition.TrapPort;
  if (trap == Trap.BAD_P_KEY || trap == Trap.BAD_Q_KEY) return Condition.TrapKey;
  if (trap == Trap.LINK_STATE_CHANGE) return Condition.TrapLinkState;
  if (trap == Trap.LOCAL_CHANGE) return Condition.TrapLocalChange;
  if (trap == Trap.SYSTEM_IMAGE_GUID_CHANGE) return Condition.TrapSystemGuid;
  return trap == Trap.BAD_M_KEY ? Condition.TrapMKey : Condition.TrapUnknown;
}


@inline export function isNoticeCondition(condition: Condition): bool {
  return condition >= Condition.GenericNotice && condition <= Condition.TrapUnknown;
}

/** The caller has checked that the MAD holds the field, and so all that comes before it. */
export function noticeHas(mad: usize, condition: Condition): bool {
  if (Notice.readIsGeneric(mad) == 0) return condition == Condition.VendorNotice || condition == Condition.TrapUnknown;
  if (condition == Condition.GenericNotice) return true;
  const details = detailsOf(Notice.readTrapNumber(mad));
  if (condition != Condition.TrapLid) return condition == details;
  return details != Condition.TrapGid && details != Condition.TrapLinkState && details != Condition.TrapUnknown;
}
