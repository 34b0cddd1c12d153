// Chooses the layout of a raw context and reads it. What fits no layout is refused with a reason, never guessed at.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { CONTEXT_LAYOUTS, HNS_WORDS_LAYOUT } from "../schema/contexts/layouts.ts";
import type { ContextKind, ContextLayout } from "../schema/contexts/types.ts";
import { DECODED_DRIVERS, driverNamed } from "./drivers.ts";
import { codecOf, type ContextField, FieldLookup, readFields } from "./fields.ts";
import { HNS_MEANINGS } from "./hns.ts";
import type { ContextMeaning } from "./meaning.ts";
import { MLX5_MEANINGS } from "./mlx5.ts";
import { readResourceDump, type Segment, startsLikeMlx5 } from "./segments.ts";

interface Contents {
  layout: ContextLayout;
  meaning: ContextMeaning;
  fields: ContextField[];
  /** Only mlx5's dumps have these. */
  segments?: Segment[];
}

export type RawContext =
  & { kind: ContextKind; driver: string | undefined; bytes: Uint8Array }
  & ((Contents & { error?: undefined }) | (Partial<Record<keyof Contents, undefined>> & { error: string }));

function misfit(message: string): RdmamonError {
  return new RdmamonError("damaged", message);
}

function layoutFor(driver: string, kind: ContextKind, size: number, what: string): ContextLayout {
  const layouts = CONTEXT_LAYOUTS.filter((layout) => layout.driver === driver && layout.kind === kind);
  const layout = layouts.find((layout) => layout.size === size);
  if (layout) return layout;
  if (layouts.length === 0) throw misfit(`${driver} has no raw dump of kind ${kind}. Check the kind.`);
  const sizes = layouts.map((layout) => layout.size).join(" or ");
  throw misfit(
    `The ${what} has ${size} bytes, but ${driver}'s ${kind.toUpperCase()} has ${sizes}. ` +
      "Check that it is whole and of this kind; a newer kernel may have a new layout.",
  );
}

/** A struct that was cut to the size of Linux 6.1's form has bits outside the fields, so writing them back differs. */
function checkWords(layout: ContextLayout, bytes: Uint8Array): void {
  const codec = codecOf(layout.fields, layout.order);
  const stray = codec.write(codec.read(bytes), bytes.length).findIndex((byte, i) => byte !== bytes[i]);
  if (stray < 0) return;
  const name = Object.keys(layout.fields)[stray >> 2];
  throw misfit(
    `The dump has the size of Linux 6.1's form, but its word for ${name} is too large. It may be cut short.`,
  );
}

function readHns(kind: ContextKind, bytes: Uint8Array): Contents {
  if (startsLikeMlx5(bytes)) throw misfit("The dump starts as mlx5's do, not as one of hns. Leave out the driver.");
  const layout = layoutFor("hns", kind, bytes.length, "dump");
  if (layout.name === HNS_WORDS_LAYOUT) checkWords(layout, bytes);
  const fields = readFields(layout.fields, layout.order, bytes);
  return { layout, fields, meaning: HNS_MEANINGS[kind](new FieldLookup(fields)) };
}

function readMlx5(kind: ContextKind, bytes: Uint8Array): Contents {
  const { segments, number, firmware, payload, payloadOffset } = readResourceDump(kind, bytes);
  const layout = layoutFor("mlx5", kind, payload.length, "resource segment's payload");
  const fields = readFields(layout.fields, layout.order, payload, payloadOffset);
  return { layout, fields, segments, meaning: { number, ...MLX5_MEANINGS[kind]!(new FieldLookup(fields)), firmware } };
}

function readContents(kind: ContextKind, bytes: Uint8Array, driver: string | undefined): Contents {
  const known = DECODED_DRIVERS.join(" and ");
  if (bytes.length === 0) throw misfit("The dump is empty.");
  if (driver === "hns") return readHns(kind, bytes);
  if (driver === "mlx5") return readMlx5(kind, bytes);
  if (driver === undefined) throw misfit("The bytes do not tell the driver. If it is hns, say so with --driver hns.");
  throw misfit(`No layout is known for the driver ${driver}, only for ${known}.`);
}

/** The driver that the bytes tell, or else the one that made a device of this name, if it still has its first name. */
export function apparentDriver(bytes: Uint8Array, deviceName?: string): string | undefined {
  if (startsLikeMlx5(bytes)) return "mlx5";
  return deviceName === undefined ? undefined : driverNamed(deviceName);
}

/** Without a `driverName`, only a dump that tells its driver is read. */
export function readContext(kind: ContextKind, bytes: Uint8Array, driverName?: string): RawContext {
  const driver = driverName === undefined ? apparentDriver(bytes) : driverNamed(driverName) ?? driverName;
  try {
    return { kind, driver, bytes, ...readContents(kind, bytes, driver) };
  } catch (error) {
    if (!hasCode(error, "damaged")) throw error;
    return { kind, driver, bytes, error: error.message };
  }
}
