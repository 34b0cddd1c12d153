import { deviceChange, type Plan } from "../plan.ts";
import { deviceRow } from "../rows/devices.ts";
import { eachDevice, findDevice } from "../targets.ts";
import type { Words } from "../words.ts";

function show(words: Words): Plan {
  const name = words.optionalValue("a device name");
  return {
    kind: "show",
    run: (session, print) =>
      eachDevice(session, name === undefined ? undefined : { device: name }, (device) => {
        print(deviceRow(device, device.attributes, session.details > 0));
      }),
  };
}

function moveToNamespace(name: string, namespace: string): Plan {
  return {
    kind: "change",
    async run(session) {
      const { index } = await findDevice(session, name);
      await session.withNamespace(
        namespace,
        (descriptor) => session.source.change("SET", { dev_index: index, net_ns_fd: descriptor }),
      );
    },
  };
}

function set(words: Words): Plan {
  const name = words.value("a device name");
  switch (words.keyword("name", "netns", "adaptive-moderation")) {
    case "name":
      return deviceChange(name, "SET", { dev_name: words.value("the new name") });
    case "netns":
      return moveToNamespace(name, words.value("the name of a network namespace, or a pid"));
    case "adaptive-moderation":
      return deviceChange(name, "SET", { dev_dim: words.onOff() });
  }
}

function add(words: Words): Plan {
  const name = words.value("a name for the new device");
  words.keyword("type");
  words.keyword("smi");
  words.keyword("parent");
  return deviceChange(words.value("the parent device"), "NEWDEV", { dev_name: name, dev_type: "SMI" });
}

export function devGrammar(words: Words): Plan {
  switch (words.optionalKeyword("add", "delete", "show", "list", "set")) {
    case "add":
      return add(words);
    case "delete":
      return deviceChange(words.value("a device name"), "DELDEV");
    case "set":
      return set(words);
    default:
      return show(words);
  }
}
