// A port's state, width and speed, from its PortInfo.
import { LANE_GBPS, PORT_CAPABILITIES, PORT_CAPABILITIES_2, SUBNET_ENUMS } from "../../protocol/schema/subnet.ts";
import { addressedPort, type FabricPort } from "./model.ts";

const { LinkState, PhysicalState, LinkWidth, LinkSpeed, LinkSpeedExt, LinkSpeedExt2 } = SUBNET_ENUMS;

export type LaneSpeed = keyof typeof LANE_GBPS;

export interface LinkRate {
  /** Such as `4X`. */
  width: keyof typeof LinkWidth;
  speed: LaneSpeed;
  lanes: number;
  gbps: number;
}

function nameIn<Name extends string>(names: Readonly<Record<Name, number>>, value: number): Name | undefined {
  for (const name in names) {
    if (names[name] === value) return name;
  }
  return undefined;
}

/** Its link is trained, so that subnet management packets pass. It need not be active. */
export function isUp({ info }: FabricPort): boolean {
  return info !== undefined && info.PortState > LinkState.DOWN;
}

export function isActive({ info }: FabricPort): boolean {
  return info !== undefined && info.PortState >= LinkState.ACTIVE;
}

export function stateName({ info }: FabricPort): string | undefined {
  return info && (nameIn(LinkState, info.PortState) ?? `state ${info.PortState}`);
}

export function physicalStateName({ info }: FabricPort): string | undefined {
  return info && (nameIn(PhysicalState, info.PortPhysicalState) ?? `physical state ${info.PortPhysicalState}`);
}

/** Without the capability, the extended fields are reserved. If a switch's port 0 did not answer, they are trusted. */
function hasExtendedSpeeds(port: FabricPort): boolean {
  const owner = addressedPort(port).info;
  return !owner || (owner.CapabilityMask & PORT_CAPABILITIES.ExtendedSpeeds) !== 0;
}

function hasExtendedSpeeds2(port: FabricPort): boolean {
  const owner = addressedPort(port).info;
  if (!owner) return true;
  return (owner.CapabilityMask & PORT_CAPABILITIES.CapabilityMask2) !== 0 &&
    (owner.CapabilityMask2 & PORT_CAPABILITIES_2.ExtendedSpeeds2) !== 0;
}

/** A newer field that is set overrides the older ones, even with a speed that has no name here. */
function activeSpeed(port: FabricPort): LaneSpeed | undefined {
  const { LinkSpeedActive, LinkSpeedExtActive, LinkSpeedExtActive2 } = port.info!;
  if (LinkSpeedExtActive2 !== 0 && hasExtendedSpeeds2(port)) return nameIn(LinkSpeedExt2, LinkSpeedExtActive2);
  if (LinkSpeedExtActive !== 0 && hasExtendedSpeeds(port)) return nameIn(LinkSpeedExt, LinkSpeedExtActive);
  return nameIn(LinkSpeed, LinkSpeedActive);
}

/** Undefined for a port that is down, was not read, or gives a width or speed that is unknown. */
export function rateOf(port: FabricPort): LinkRate | undefined {
  if (!isUp(port)) return undefined;
  const width = nameIn(LinkWidth, port.info!.LinkWidthActive);
  const speed = activeSpeed(port);
  if (!width || !speed) return undefined;
  const lanes = parseInt(width);
  return { width, speed, lanes, gbps: lanes * LANE_GBPS[speed] };
}

/** Whether the port says that its lanes could run faster than at `speed`. */
export function supportsFasterThan(port: FabricPort, speed: LaneSpeed): boolean {
  if (!port.info) return true;
  const isFaster = (names: Partial<Record<LaneSpeed, number>>, mask: number): boolean =>
    Object.entries(names).some(([name, bit]) => (mask & bit) !== 0 && LANE_GBPS[name as LaneSpeed] > LANE_GBPS[speed]);
  if (hasExtendedSpeeds2(port) && speed !== "XDR") return true;
  if (hasExtendedSpeeds(port) && isFaster(LinkSpeedExt, port.info.LinkSpeedExtSupported)) return true;
  return isFaster(LinkSpeed, port.info.LinkSpeedSupported);
}

/** `4X HDR`. */
export function formatRate({ width, speed }: LinkRate): string {
  return `${width} ${speed}`;
}
