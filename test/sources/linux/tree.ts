import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fixturePath } from "../../support/fixtures.ts";

/** Gives each test a `folder`, and in it `sysfs`, a copy of a real tree whose rxe0 is at `device`. */
export function withTree(test) {
  test.before.each((context) => {
    context.folder = mkdtempSync(join(tmpdir(), "rdmamon-test-"));
    context.sysfs = join(context.folder, "sys");
    context.device = join(context.sysfs, "class/infiniband/rxe0");
    cpSync(fixturePath("sysfs/rxe-linux-7.3"), context.sysfs, { recursive: true });
  });
  test.after.each(({ folder }) => rmSync(folder, { recursive: true }));
}

export function writeFiles(root, files) {
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), contents);
  }
}
