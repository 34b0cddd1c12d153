#!/bin/sh
# make.sh incident|moved-gid: makes samples/NAME.pcapng.gz, a recording behind `demo`. Run it after `npm run build`.
set -eu
name=${1:?name a scene: incident or moved-gid}
cd "$(dirname "$0")/../../.."
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The guest's clock counts instructions, so that its samples are on time however slow or busy this host is.
printf '#!/bin/sh\nexec "%s" -icount shift=0,sleep=off "$@"\n' "$(command -v qemu-system-x86_64)" >"$scratch/qemu-system-x86_64"
chmod +x "$scratch/qemu-system-x86_64"

PATH="$scratch:$PATH" node build/deno.mjs run -A test/kernel/run.ts --kernel newest --exchange "$scratch" \
  -c "deno run -A test/kernel/samples/$name.ts"
gzip -9nc "$scratch/$name.pcapng" >"samples/$name.pcapng.gz"
