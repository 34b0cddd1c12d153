// The rules of docs/architecture.md on who may import whom, for dependency-cruiser.
const LAYERS = ["base", "protocol", "capture", "sources", "analysis", "ui"];

const layerRules = LAYERS.map((layer, index) => ({
  name: `${layer}-imports-only-earlier-layers`,
  from: { path: `^src/${layer}/` },
  to: { path: "^(src|cli|build|test)/", pathNot: `^src/(${LAYERS.slice(0, index + 1).join("|")})/` },
}));

const rules = [
  ...layerRules,
  {
    name: "src-holds-only-layers-and-entry-points",
    from: { path: "^src/[^/]+/", pathNot: `^src/(${LAYERS.join("|")})/` },
    to: {},
  },
  { name: "entry-points-import-only-src", from: { path: "^src/[^/]+$" }, to: { path: "^(cli|build|test)/" } },
  {
    name: "only-sources-linux-uses-the-runtime",
    from: { path: "^src/", pathNot: "^src/sources/linux/" },
    to: { dependencyTypes: ["core"] },
  },
  {
    name: "portable-code-does-not-import-sources-linux",
    from: { path: "^src/[^/]+/", pathNot: "^src/sources/linux/" },
    to: { path: "^src/sources/linux/" },
  },
  { name: "no-circles-between-folders", scope: "folder", from: { path: "^src/" }, to: { circular: true } },
  { name: "every-import-resolves", from: {}, to: { couldNotResolve: true } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    doNotFollow: { path: "node_modules" },
    // An import of types ties two folders together as much as any other.
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "default"] },
  },
};
