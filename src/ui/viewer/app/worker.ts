import { FabricService } from "../fabric/service.ts";
import { FleetService } from "../fleet/service.ts";
import { FlowService } from "../flows/service.ts";
import { HistoryService } from "../history/service.ts";
import { MessageService } from "../messages/service.ts";
import { serve } from "../rpc.ts";

serve({
  messages: (notify) => new MessageService(notify),
  history: (notify) => new HistoryService(notify),
  flows: () => new FlowService(),
  fabric: () => new FabricService(),
  fleet: (notify) => new FleetService(notify),
});
