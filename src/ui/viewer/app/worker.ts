import { FabricService } from "../fabric/service.ts";
import { FleetService } from "../fleet/service.ts";
import { HistoryService } from "../history/service.ts";
import { MessageService } from "../messages/service.ts";
import { serve } from "../rpc.ts";

serve({
  messages: (notify) => new MessageService(notify),
  history: (notify) => new HistoryService(notify),
  fabric: () => new FabricService(),
  fleet: (notify) => new FleetService(notify),
});
