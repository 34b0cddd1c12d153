// A driver's table is a run of key, optional print type, and value. Keys can repeat, so it becomes an array.
import { stringLength } from "../bytes";
import { Attribute, AttributeType, NLDEV_SET } from "../generated/netlink";
import { fault } from "../output/message";
import { beginObject, beginTable, endObject, endTable, isForPrograms, label, span } from "../output/structure";
import { putBytes, putEnum, putText } from "../output/values";
import { descriptorOf, integerSize, typeOf } from "./descriptors";
import { putInteger } from "./integers";
import { mayNest } from "./nests";
import { attributeType, checkListEnd, endOf, isAttribute, nextAttribute, payloadOf, payloadSize } from "./wire";

const PRINT_HEX: u8 = 1;

function valueTypeName(type: u32): string {
  if (type == <u32>Attribute.driver_string) return "string";
  if (type == <u32>Attribute.driver_s32) return "s32";
  if (type == <u32>Attribute.driver_u32) return "u32";
  if (type == <u32>Attribute.driver_s64) return "s64";
  return type == <u32>Attribute.driver_u64 ? "u64" : "";
}

/** `key` and `printType` are attributes, or 0. */
function putField(key: usize, printType: usize, value: usize): void {
  const type = attributeType(value),
    descriptor = descriptorOf(type, NLDEV_SET),
    at = payloadOf(value),
    size = payloadSize(value);
  const keySize = key ? stringLength(payloadOf(key), payloadSize(key)) : 0;
  let typeName = valueTypeName(type);
  if (typeName.length > 0) {
    if (!key) fault("bad_driver_table", "a driver's value has no key", value);
    if (typeOf(descriptor) != AttributeType.String && size != integerSize(typeOf(descriptor))) {
      fault("bad_size", "the value has the wrong size for its type", value);
      typeName = "";
    }
  }
  let start = key ? key : value;
  if (printType) start = min(start, printType);
  span(start, endOf(value) - start);
  const asObject = isForPrograms() || typeName.length == 0;
  if (asObject) {
    beginObject("field");
    span(key ? key : start, key ? endOf(key) - key : 0);
    putText("key", payloadOf(key), keySize);
    span(value + 2, 2);
    putEnum("type", typeName, type);
    if (printType) {
      span(printType, endOf(printType) - printType);
      putInteger("print_type", descriptorOf(Attribute.driver_print_type, NLDEV_SET), payloadOf(printType), false);
    }
    span(at, size);
  } else {
    label(payloadOf(key), keySize);
  }
  if (typeName.length == 0) putBytes("value", at, size);
  else if (typeOf(descriptor) == AttributeType.String) putText("value", at, stringLength(at, size));
  else putInteger("value", descriptor, at, printType != 0 && load<u8>(payloadOf(printType)) == PRINT_HEX);
  if (asObject) endObject();
}

function putFields(at: usize, end: usize, level: u32): u32 {
  let key: usize = 0,
    printType: usize = 0,
    count: u32 = 0;
  for (; isAttribute(at, end); at = nextAttribute(at)) {
    const type = attributeType(at);
    if (typeOf(descriptorOf(type, NLDEV_SET)) == AttributeType.Pad) continue;
    if (type == <u32>Attribute.driver_entry) {
      if (mayNest(level, at)) count += putFields(payloadOf(at), endOf(at), level + 1);
    } else if (type == <u32>Attribute.driver_string && !key) {
      key = at;
    } else if (type == <u32>Attribute.driver_print_type && payloadSize(at) == 1) {
      printType = at;
    } else {
      putField(key, printType, at);
      key = printType = 0;
      count++;
    }
  }
  checkListEnd(at, end);
  if (key) fault("bad_driver_table", "a driver's key has no value", key);
  return count;
}

export function putDriverTable(name: string, at: usize, end: usize, level: u32): void {
  beginTable(name);
  endTable(putFields(at, end, level));
}
