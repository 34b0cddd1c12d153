// The real `rdma`, answered by the made-up kernel.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { concat } from "../../../../src/capture/chunks.ts";
import { answer } from "../../../ui/rdma/support/made-up-kernel.ts";
import { output, start } from "../../support/programs.ts";
import { guestTools } from "../../vm/tools.ts";

/** Where sid's `rdma` and its libraries are, if they could be had. */
export const sid = (await guestTools()).map((folder) => join(folder, "sid")).find(existsSync);

const lengthOf = (datagram) => new Uint8Array(Uint32Array.of(datagram.length).buffer);

async function serve(connection, traffic) {
  let pending = new Uint8Array(0);
  for await (const chunk of connection.readable) {
    pending = concat([pending, chunk]);
    if (pending.length < 4 || pending.length < 4 + new DataView(pending.buffer).getUint32(0, true)) continue;
    const request = pending.slice(4), replies = answer(request);
    pending = new Uint8Array(0);
    traffic.push(request, ...replies);
    await connection.write(concat(replies.flatMap((reply) => [lengthOf(reply), reply])));
  }
}

export function redirectedRdma() {
  const folder = Deno.makeTempDirSync(), library = join(folder, "redirect.so"), path = join(folder, "kernel");
  output(["cc", "-shared", "-fPIC", "-o", library, join(import.meta.dirname, "redirect-mnl.c")]);
  const listener = Deno.listen({ transport: "unix", path });
  let traffic = [];
  const serving = (async () => {
    // `rdma` hangs up without reading every acknowledgement.
    for await (const connection of listener) serve(connection, traffic).catch(() => {});
  })();
  const loader = [join(sid, "ld-linux-x86-64.so.2"), "--library-path", sid, "--preload", library];
  return {
    async run(args) {
      traffic = [];
      const outcome = await start([...loader, join(sid, "rdma"), ...args], { env: { KERNEL_SOCKET: path } }).wait();
      return { ...outcome, traffic };
    },
    async close() {
      listener.close();
      await serving;
      Deno.removeSync(folder, { recursive: true });
    },
  };
}
