export { type PortChange, PortWatch } from "../counters/port-watch.ts";
export { isActive, isInactive } from "../sampling/changes.ts";
