#!/bin/sh
# Makes samples/incident.pcapng.gz, the recording behind `demo` and the viewer. Run it after `npm run build`.
set -eu
cd "$(dirname "$0")/../../.."
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The guest's clock counts instructions, so that its samples are on time however slow or busy this host is.
printf '#!/bin/sh\nexec "%s" -icount shift=0,sleep=off "$@"\n' "$(command -v qemu-system-x86_64)" >"$scratch/qemu-system-x86_64"
chmod +x "$scratch/qemu-system-x86_64"

PATH="$scratch:$PATH" node build/deno.mjs run -A test/kernel/run.ts --kernel newest --exchange "$scratch" \
  -c 'deno run -A test/kernel/samples/incident.ts'
gzip -9nc "$scratch/incident.pcapng" >samples/incident.pcapng.gz
