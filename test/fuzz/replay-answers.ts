// What the commands do with a replay, without the command line, which costs several times as much as a tiny recording.
import { measureSeries, measureWindow } from "../../src/analysis/counters/measure.ts";
import { checkHealth } from "../../src/analysis/health/check.ts";
import { readDevices } from "../../src/analysis/info/read.ts";
import { listOwners } from "../../src/analysis/processes/measure.ts";
import { openCapture } from "../../src/sources/replay/replay.ts";
import { RESOURCE_KINDS } from "../../src/sources/resources.ts";
import { reportAsText, stepAsText } from "../../src/ui/counters/text.ts";
import { formatReport } from "../../src/ui/health/report-text.ts";
import { infoAsText } from "../../src/ui/info/text.ts";
import { formatOwners } from "../../src/ui/processes/text.ts";
import { allowingRefusal, requireNoControl } from "./text-targets.ts";

const wants = () => true;
const SCHEDULE = { interval: 1 };
const STYLE = { show: "all" };

async function askState(source, kinds) {
  await allowingRefusal(() => source.system());
  for (const device of await source.devices()) {
    await allowingRefusal(() => source.resourceSummary(device));
    for (const kind of kinds) await allowingRefusal(() => source.resources(kind, device, { driverDetails: true }));
    for (const port of device.ports.slice(0, 2)) {
      for (const topic of ["port", "portCounters", "counterStatus", "counterMode"]) {
        await allowingRefusal(() => source[topic](device, port));
      }
    }
  }
}

/** Each has where the replay starts, and gives the text that a user would see, if any. */
const ANSWERERS = {
  check: ["start", async (source) => formatReport(await checkHealth(source))],
  counters: ["start", async (source) => reportAsText(await measureWindow(source, { wants }, SCHEDULE), STYLE)],
  top: ["start", async (source) => {
    let text = "";
    for await (const report of measureSeries(source, { wants }, SCHEDULE)) text += stepAsText(report, STYLE);
    return text;
  }],
  info: ["end", async (source) => (await readDevices(source, { excluded: [] })).map(infoAsText).join("")],
  ps: [
    "end",
    async (source) => formatOwners((await listOwners(source, wants, { ...SCHEDULE, count: 0 }, false)).owners, true),
  ],
  monitor: ["start", async (source) => {
    for await (const _ of source.events(new AbortController().signal));
  }],
  resource: ["end", (source) => askState(source, RESOURCE_KINDS)],
  state: ["end", (source) => askState(source, [])],
};

/** The answerer that asks the replay what a command line does. */
export function answererFor(question) {
  const command = question.split(" ").find((word) => !word.startsWith("-"));
  if (command === "export") return "counters";
  return Object.keys(ANSWERERS).find((name) => name.startsWith(command)) ?? "state";
}

function answer(name, capture) {
  const [position, ask] = ANSWERERS[name];
  return allowingRefusal(async () => {
    const replay = await openCapture(capture, { position });
    try {
      requireNoControl(await ask(replay) ?? "", name);
      replay.remarks();
    } finally {
      await replay.close();
    }
  });
}

/** Most inputs meet refusals, whose stack traces are slow to make. Only a failure is repeated with them. */
export async function checkAnswer([name], capture) {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  const failure = await answer(name, capture).catch((error) => error);
  Error.stackTraceLimit = limit;
  if (!failure) return;
  await answer(name, capture);
  throw failure;
}
