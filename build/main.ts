import { buildWhatChanged } from "./steps.ts";

await buildWhatChanged();
