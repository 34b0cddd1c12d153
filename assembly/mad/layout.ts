// Finds the layout of a MAD's attribute.
import { Layout } from "../generated/layouts";
import { ATTRIBUTE_KEYS, MadClass } from "../generated/mad";
import { NO_LAYOUT } from "../layout/table";
import { attributeOf, classOf } from "./header";

/** The layout of what a subnet management packet has around its attribute. */
export function routeLayoutOf(header: usize): i32 {
  if (classOf(header) == <u32>MadClass.SubnDirected) return Layout.MadDirectedRoute;
  return classOf(header) == <u32>MadClass.Subn ? Layout.MadLidRoute : NO_LAYOUT;
}

export function layoutOf(header: usize): i32 {
  // Both kinds of route carry the same attributes.
  const madClass = classOf(header) == <u32>MadClass.SubnDirected ? <u32>MadClass.Subn : classOf(header);
  const key = (madClass << 16) | attributeOf(header);
  for (let i = 0; i < ATTRIBUTE_KEYS.length; i++) {
    // The attributes' layouts follow the header's, in the order of their keys.
    if (ATTRIBUTE_KEYS[i] == key) return Layout.MadHeader + 1 + i;
  }
  return NO_LAYOUT;
}
