import { HistoryService } from "../history/service.ts";
import { MessageService } from "../messages/service.ts";
import { serve } from "../rpc.ts";

// A replay throws for everything that a sample lacks, and nobody sees a worker's stack traces.
Error.stackTraceLimit = 0;

serve({
  messages: (notify) => new MessageService(notify),
  history: (notify) => new HistoryService(notify),
});
