// `resource show KIND -r --fields`, and the same with `--diff`.
import { ContextLister, type ContextRequest } from "../../../analysis/contexts/list.ts";
import { diffMoments, type EachDevice } from "../../../analysis/contexts/moments.ts";
import { CONTEXT_KINDS, type ContextKind } from "../../../protocol/schema/contexts/types.ts";
import type { ContextPrinter } from "../../contexts/printer.ts";
import { RESOURCE_FILTERS } from "../filter-specs.ts";
import { readFilters } from "../filters.ts";
import type { Grammar } from "../plan.ts";
import { eachDevice } from "../targets.ts";
import { queryFor, SHOWN_KINDS } from "./resource.ts";

export interface FieldsSettings {
  driver?: string;
  /** With this, what changed is shown. On this host it is the seconds between the two readings. */
  diffInterval?: number;
}

/** The plans of this grammar print through `printer`, and not in rows. */
export function resourceFieldsGrammar(printer: ContextPrinter, { driver, diffInterval }: FieldsSettings): Grammar {
  return (words) => {
    words.keyword("show", "list");
    const kind = words.keyword(...SHOWN_KINDS) as ContextKind;
    if (!CONTEXT_KINDS.includes(kind)) {
      throw words.error(`There are no raw ${kind} contexts, only qp, cq, mr and srq. Leave out --fields and --diff.`);
    }
    const selection = readFilters(words, RESOURCE_FILTERS[kind]);
    const narrow = selection.hasOtherFilters ? selection.apply : undefined;
    return {
      kind: "show",
      run(session) {
        const request: ContextRequest = { kind, query: queryFor(selection, session), narrow, driver };
        const each: EachDevice = (visit) => eachDevice(session, selection.link, visit);
        if (diffInterval !== undefined) {
          return diffMoments(
            session.source,
            each,
            request,
            diffInterval,
            (diff, seconds) => printer.addDiff(diff, seconds),
          );
        }
        return each(async (device) => {
          const { contexts } = await new ContextLister(session.source, device, request).list();
          for (const listed of contexts) printer.addContext(listed);
        });
      },
    };
  };
}
