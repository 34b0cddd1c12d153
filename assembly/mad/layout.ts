// Finds the layout of a MAD's attribute.
import { Layout } from "../generated/layouts";
import { ATTRIBUTE_KEYS } from "../generated/mad";
import { NO_LAYOUT } from "../layout/table";
import { attributeOf, classOf } from "./header";

export function layoutOf(header: usize): i32 {
  const key = (classOf(header) << 16) | attributeOf(header);
  for (let i = 0; i < ATTRIBUTE_KEYS.length; i++) {
    // The attributes' layouts follow the header's, in the order of their keys.
    if (ATTRIBUTE_KEYS[i] == key) return Layout.MadHeader + 1 + i;
  }
  return NO_LAYOUT;
}
